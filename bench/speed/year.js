// A year of daily refreshes of a site with churn and session ids, against a first crawl of the site as it is at the end.
import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { open } from "../../dist/index.js";
import { paragraphsOf, withSite } from "./generated.js";

const DAYS = 365;
const PAGES = 1000;
/** Each day so many pages go, and as many are new. */
const TURNOVER = 10;
/** Each page is rewritten once in so many days. */
const REWRITE_DAYS = 30;
const CATALOGUE_ITEMS = 20;
const REPORTED_DAYS = [1, 30, 90, 180, DAYS];

const range = (from, count) => Array.from({ length: count }, (_, i) => from + i);
const newSession = () => randomBytes(8).toString("hex");
const pageOf = (title, paragraphs, links = []) =>
  `<!doctype html><html lang="en"><title>${title}</title><main><h1>${title}</h1><p>${paragraphs.join("<p>")}
${links.map((href) => `<a href="${href}">more</a>`).join(" ")}</main>`;

/** The shop gives each link a new session. The catalogue keeps one in its links, and prints it with the time. */
function bodyOn(day, path) {
  const first = day * TURNOVER;
  const [, section, key, item] = path.split("/");
  if (path === "/") {
    const articles = range(first, PAGES).map((page) => `/article/${page}`);
    return pageOf(
      "Home",
      ["Welcome."],
      [...articles, `/shop/${newSession()}/home`, `/catalogue/${newSession()}/item0`],
    );
  }
  if (section === "shop") return pageOf("Shop", paragraphsOf(-1), [`/shop/${newSession()}/home`]);
  if (section === "catalogue") {
    const items = range(0, CATALOGUE_ITEMS).map((number) => `item${number}`);
    const stamp = `Session ${key}, at ${new Date().toISOString()}.`;
    return pageOf(item, [...paragraphsOf(-2 - items.indexOf(item)), stamp], items);
  }
  const page = Number(key);
  if (section !== "article" || page < first || page >= first + PAGES) return undefined;
  return pageOf(`Article ${page}`, paragraphsOf(page * 1000 + Math.floor((day + page) / REWRITE_DAYS)));
}

async function crawl(path, seed) {
  const engine = await open(path);
  const { pages, seconds, sources } = await engine.crawl([seed]).finally(() => engine.close());
  if (sources[0].error) throw new Error(sources[0].error);
  return { pages, seconds, megabytes: statSync(path).size / 1e6 };
}

const describe = ({ pages, seconds, megabytes }) =>
  `${pages} pages, ${megabytes.toFixed(1)} MB, ${seconds.toFixed(1)} s`;

export async function benchYear(folder) {
  let day = 0;
  await withSite(
    (path) => bodyOn(day, path),
    async (seed) => {
      for (; day <= DAYS; day++) {
        const refreshed = await crawl(join(folder, "refreshed.db"), seed);
        if (!REPORTED_DAYS.includes(day)) continue;
        const fresh = await crawl(join(folder, `fresh-${day}.db`), seed);
        const ratio = (refreshed.megabytes / fresh.megabytes).toFixed(2);
        console.log(`day ${day}: ${describe(refreshed)}; a first crawl: ${describe(fresh)}; ${ratio} times its size`);
      }
    },
  );
}
