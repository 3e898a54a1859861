// A site of any size, with words by Zipf's law and links by a power law. Page `n` is always the same.
import { once } from "node:events";
import { createServer } from "node:http";
import { randomOf } from "./measure.js";

const VOCABULARY = 1_000_000;
const SYLLABLES = [..."bdfgklmnprtvz"].flatMap((consonant) => [..."aiou"].map((vowel) => consonant + vowel));
const CHILDREN = 4;
const OTHER_LINKS = 8;

let words;

function spell(rank) {
  const rest = Math.floor(rank / SYLLABLES.length);
  return SYLLABLES[rank % SYLLABLES.length] + (rest > 0 ? spell(rest) : "");
}

function sentence(random, length) {
  words ??= Array.from({ length: VOCABULARY }, (_, rank) => spell(rank));
  let text = "";
  for (let i = 0; i < length; i++) text += ` ${words[Math.floor(Math.exp(random() * Math.log(VOCABULARY))) - 1]}`;
  return text.slice(1);
}

const pathOf = (page) => (page === 0 ? "/" : `/${page % 100}/${page}.html`);
const titleOf = (page) => sentence(randomOf(-page - 1), 4);

/** About 250 words. */
export function paragraphsOf(page) {
  const random = randomOf(Math.imul(page, 0x2545f491));
  return Array.from({ length: 1 + Math.floor(random() * 9) }, () => `${sentence(random, 50)}.`);
}

/** A tree of links reaches every page, and the other links favour low numbers. */
export function generatedPage(page, pageCount) {
  const random = randomOf(Math.imul(page, 0x6c8e9cf5));
  const targets = [
    ...Array.from({ length: CHILDREN }, (_, i) => page * CHILDREN + i + 1).filter((child) => child < pageCount),
    ...Array.from({ length: OTHER_LINKS }, () => Math.floor(pageCount * random() ** 4)),
  ];
  const links = targets.map((target) => `<li><a href="${pathOf(target)}">${titleOf(target)}</a>`);
  return `<!doctype html><html lang="en"><title>${titleOf(page)}</title>
<main><h1>${titleOf(page)}</h1><p>${paragraphsOf(page).join("<p>")}<ul>${links.join("")}</ul></main>`;
}

/** Serves what `bodyOf` gives for each path, or 404, for as long as `work` takes. */
export async function withSite(bodyOf, work) {
  const server = createServer(({ url }, response) => {
    const body = bodyOf(url);
    response.writeHead(body ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return work(`http://127.0.0.1:${server.address().port}/`).finally(() => server.close());
}

export function withGeneratedSite(pageCount, work) {
  const numberOf = (path) => (path === "/" ? 0 : Number(/(\d+)\.html$/.exec(path)?.[1]));
  return withSite((path) => (numberOf(path) < pageCount ? generatedPage(numberOf(path), pageCount) : undefined), work);
}

/** Each host has an address of its own on loopback, and logs when each request came and was answered. */
export async function startHost(number, pageCount, latencyMs) {
  const log = [];
  const server = createServer(({ url }, response) => {
    const entry = { start: performance.now(), isPage: url === "/" || url.endsWith(".html") };
    log.push(entry);
    const page = url === "/" ? 0 : Number(/(\d+)\.html$/.exec(url)?.[1]);
    setTimeout(() => {
      const body = entry.isPage ? generatedPage(page, pageCount) : "";
      entry.end = performance.now();
      response.writeHead(entry.isPage ? 200 : 404, { "content-type": "text/html" }).end(body);
    }, latencyMs);
  });
  await once(server.listen(0, `127.0.1.${number + 1}`), "listening");
  return { server, log, url: `http://${server.address().address}:${server.address().port}/` };
}
