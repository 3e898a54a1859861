// From what a person types to the patterns and texts that are blocked.

import { shinglesOf } from "../analysis/shingles.ts";
import { ItsyError } from "../base/errors.ts";
import { counted } from "../base/format.ts";
import { isFolder } from "../sources/folder/paths.ts";
import { fileUrlsOf, spellingsOf } from "../sources/lookup.ts";
import { type BlockedText, exactHashOf } from "../storage/blocks.ts";
import { readPage } from "../storage/pages.ts";
import type { Store } from "../storage/store.ts";
import { blockTest } from "../url/glob.ts";
import { isWebUrl } from "../url/normalize.ts";
import type { Backend } from "./backend.ts";

/** A page that differs from a blocked one only in its query is a copy if it repeats this share of the blocked text. */
const VARIANT_OVERLAP = 0.85;
const MAX_COMPARED_WORDS = 100_000;
const MAX_HOPS = 5;

/** The patterns that a typed text stands for, and those that it also stands for if it turns out to be a folder. */
interface Candidates {
  exact: string[];
  below: string[];
}

export interface BlockPreview {
  /** What would be on the list of blocks. */
  patterns: string[];
  total: number;
  /** The first of the searchable pages that it would hide. A copy matches no pattern, but has the text of a page that does. */
  pages: { url: string; isCopy: boolean }[];
}

/** What `block` would do. It changes nothing. */
export async function previewBlock(store: Store, typed: string, limit: number): Promise<BlockPreview> {
  const candidates = await patternsOf(store, typed);
  const known = await urlsConcerned(store, [candidates]);
  const patterns = patternsToStore(candidates, known);
  const matches = blockTest(patterns);
  // The copies come first, as they are what the owner would not expect.
  const hidden = new Set<string>();
  for (const pattern of patterns)
    for (const text of await textsBlockedBy(store, pattern, known))
      for (const url of await store.blocks.copiesOf(text)) if (!matches(url)) hidden.add(url);
  for await (const urls of store.reports.urls(true)) for (const url of urls.filter(matches)) hidden.add(url);
  const pages = [...hidden].slice(0, limit).map((url) => ({ url, isCopy: !matches(url) }));
  return { patterns, total: hidden.size, pages };
}

/** The URLs that were met and that match, if only without their queries. */
async function urlsConcerned(store: Store, wanted: readonly Candidates[]): Promise<string[]> {
  const mayMatch = blockTest(wanted.flatMap(({ exact, below }) => [...exact, ...below]));
  const known: string[] = [];
  for await (const urls of store.reports.urls(false))
    known.push(...urls.filter((url) => mayMatch(url) || mayMatch(withoutQuery(url))));
  return known;
}

function patternsToStore({ exact, below }: Candidates, known: readonly string[]): string[] {
  return [...exact, ...below.filter((glob) => known.some(blockTest([glob])))];
}

/** Returns how many pages were hidden. */
export async function block(
  backend: Backend,
  typed: readonly string[],
  notify: (message: string) => void,
): Promise<number> {
  const { store } = backend;
  const wanted = await Promise.all(typed.map((one) => patternsOf(store, one)));
  const known = await urlsConcerned(store, wanted);
  const hidden: string[] = [];
  for (const [i, candidates] of wanted.entries()) {
    const patterns = patternsToStore(candidates, known);
    const matches = blockTest(patterns);
    // The texts are read first, as a page that is blocked can no longer be read.
    const texts = await Promise.all(patterns.map((pattern) => textsBlockedBy(store, pattern, known)));
    const before = hidden.length;
    for (const [n, pattern] of patterns.entries())
      for (const url of await store.blocks.set(pattern, true, texts[n])) hidden.push(url);
    const copies = hidden.slice(before).filter((url) => !matches(url));
    if (copies.length > 0)
      notify(`${typed[i]}: ${counted(copies.length, "page")} with the same text went too, such as ${copies[0]}`);
    if (hidden.length === before && !known.some(matches))
      notify(`${typed[i]} matches no page, so none was hidden. It will hide any page or image that it does match.`);
  }
  await backend.indexer.publishWithLinks(hidden);
  return hidden.length;
}

/** Returns how many pages were brought back. It fails if another block still hides one of the URLs. */
export async function unblock(backend: Backend, typed: readonly string[]): Promise<number> {
  const { store } = backend;
  const wanted = await Promise.all(typed.map((one) => patternsOf(store, one)));
  const blocked = await store.blocks.patterns();
  const lifted = wanted.map(({ exact, below }) => [...exact, ...below].filter((pattern) => blocked.includes(pattern)));
  const remaining = blocked.filter((pattern) => !lifted.flat().includes(pattern));
  const obstacleTo = async (i: number): Promise<string | undefined> => {
    const { exact } = wanted[i];
    const cover = remaining.find((pattern) => exact.some(blockTest([pattern])));
    if (cover) return `the block of ${cover} hides it; unblock that`;
    for (const url of exact)
      if ((await store.reports.url(url))?.reason === "blocked")
        return "it has the text of a blocked page; unblock that";
    return undefined;
  };
  const stranger = lifted.findIndex((patterns) => patterns.length === 0);
  if (stranger >= 0) {
    const cure = (await obstacleTo(stranger)) ?? '"itsy status" shows that list';
    throw new ItsyError("not-found", `"${typed[stranger]}" is not on the list of blocks: ${cure}`);
  }
  const shown = await liftBlocks(backend, lifted.flat());
  for (const [i, one] of typed.entries()) {
    const obstacle = await obstacleTo(i);
    if (obstacle) throw new ItsyError("input", `"${one}" is off the list of blocks, but ${obstacle}`);
  }
  return shown;
}

/** Takes these very patterns off the list, where `unblock` reads what a person has typed. */
export async function liftBlocks({ store, indexer }: Backend, patterns: readonly string[]): Promise<number> {
  const shown: string[] = [];
  for (const pattern of patterns) for (const url of await store.blocks.set(pattern, false)) shown.push(url);
  await indexer.publishWithLinks(shown);
  return shown.length;
}

async function patternsOf(store: Store, typed: string): Promise<Candidates> {
  const text = typed.trim();
  const ofFiles = await fileUrlsOf(store, typed);
  if (ofFiles.length > 0) return { exact: isFolder(typed) ? ofFiles.map((url) => `${url}**`) : ofFiles, below: [] };
  if (text.includes("*"))
    return { exact: [/^(?:[/*]|[a-z][a-z\d+.-]*:(?!\d))/i.test(text) ? text : `http*://${text}`], below: [] };
  const spellings = text.startsWith("/") ? [text] : await spellingsOf(store, text);
  if (spellings.length === 0)
    throw new ItsyError("usage", `"${typed}" is neither a URL nor a glob such as /private/** or *.pdf`);
  const urls = [...new Set([...spellings, ...(await aliasesOf(store, spellings))])];
  const folders = urls.filter((url) => url.endsWith("/") && !url.includes("?"));
  const others = urls.filter((url) => !url.endsWith("/") && !url.includes("?"));
  return { exact: [...urls, ...folders.map((url) => `${url}**`)], below: others.map((url) => `${url}/**`) };
}

/** The stored URLs that a browser would take for one of `urls`: in the other scheme, or by another spelling of its end. */
async function aliasesOf(store: Store, urls: readonly string[]): Promise<string[]> {
  const aliases: string[] = [];
  for (const url of urls.filter(isWebUrl)) {
    const twin = url.replace(/^https?/, (scheme) => (scheme === "http" ? "https" : "http"));
    for (const alias of [twin, url.replace(/(?<!\/\/[^/]*)\/$/, "")])
      if (alias !== url && (await store.reports.url(alias))) aliases.push(alias);
    // A page that has moved is blocked where it is now, unless that is another folder, which would go whole.
    let report = await store.reports.url(url);
    for (let hops = 0; report?.reason === "redirect" && report.redirect && hops < MAX_HOPS; hops++) {
      if (!report.redirect.endsWith("/") || report.redirect.endsWith(`${url.slice(url.lastIndexOf("/"))}/`))
        aliases.push(report.redirect);
      report = await store.reports.url(report.redirect);
    }
  }
  return aliases;
}

/**
 * The texts of the page that `pattern` names, and of its variants such as `?print=1`. A glob takes only the variants: one
 * that hides an old edition of a manual must leave the same pages in the new one.
 */
async function textsBlockedBy(store: Store, pattern: string, known: readonly string[]): Promise<BlockedText[]> {
  const matches = blockTest([pattern]);
  const copies = pattern.includes("*") ? [] : known.filter(matches);
  for (const url of known) {
    if (matches(url) || !matches(withoutQuery(url))) continue;
    if ((await overlapOf(store, withoutQuery(url), url)) >= VARIANT_OVERLAP) copies.push(url);
  }
  const texts: BlockedText[] = [];
  for (const url of copies) {
    const [page, textHash] = [await store.pages.get(url), (await store.crawl.known(url))?.version?.textHash];
    // Files with no text, and the same name, are not thereby copies.
    if (page && textHash && readPage(page).page.text !== "")
      texts.push({ textHash, exactHash: exactHashOf(page.document) });
  }
  return texts;
}

function withoutQuery(url: string): string {
  return url.split("?", 1)[0];
}

/** The share of the original's runs of three words that the other page has. */
async function overlapOf(store: Store, original: string, other: string): Promise<number> {
  const shinglesAt = async (url: string): Promise<Int32Array> => {
    const page = await store.pages.get(url);
    return shinglesOf(page ? readPage(page).page.text : "", MAX_COMPARED_WORDS);
  };
  const [wanted, given] = [await shinglesAt(original), new Set(await shinglesAt(other))];
  return wanted.filter((shingle) => given.has(shingle)).length / wanted.length;
}
