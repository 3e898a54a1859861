import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Database } from "../../src/database/database.ts";
import { contentHash } from "../../src/document/content-hash.ts";
import { parseResponse } from "../../src/formats/parse-response.ts";
import { newLocation, scratch } from "./itsy.ts";
import { linksTo, page } from "./site.ts";

export const at = (path) => (path.includes(":") ? path : `https://example.com${path}`);

/** A store and an index, with steps that put pages into the store as a crawl would. */
export async function newTestBackend({ inFile = false } = {}) {
  const location = inFile ? { db: join(scratch(), "itsy.db") } : await newLocation();
  const notices = [];
  const database = new Database({ location, notify: (notice) => notices.push(notice) });
  onTestFinished(() => database.close());
  const backend = await database.openOrCreate();
  const { store } = backend;
  const addSource = async (name) => {
    const state = { root: null, isListing: false, startedAt: null, finishedAt: null, error: null };
    return (await store.sources.save({ kind: "web", seed: at(`/${name}`), name, options: {}, ...state })).id;
  };
  const put = async (source, pages, final = true) => {
    const visits = Object.entries(pages).map(async ([path, text]) => visit(source, path, await content(path, text)));
    return store.crawl.commit(await Promise.all(visits), [], { final });
  };
  return { ...backend, database, location, notices, addSource, put };
}

export const entry = (source, path, more = {}) => ({
  source,
  url: at(path),
  role: "page",
  depth: 1,
  redundantRun: 0,
  ...more,
});

export function discovery(source, path, more = {}) {
  return { ...entry(source, path), priority: 4, refusal: null, foundOn: null, date: null, ...more };
}

export const visit = (source, path, outcome, more = {}) => ({
  entry: entry(source, path, more),
  outcome,
  refusal: null,
});

export async function content(path, text, hrefs = [], head = "") {
  const body = Buffer.from(page("Page", `<p>${text}</p>${linksTo(...hrefs)}`, head));
  const headers = { "content-type": "text/html" };
  const read = await parseResponse({
    url: at(path),
    headers,
    body,
    extractOptions: { language: "en" },
    expectListing: false,
  });
  return {
    kind: "changed",
    redundant: false,
    version: { ...read, status: 200, headers, bodyHash: contentHash(body), optionsHash: "r" },
  };
}

export function miss(status, more = {}) {
  return {
    kind: "failed",
    reason: "http-status",
    detail: `it answers ${status}`,
    status,
    redirect: null,
    gone: status === 404,
    ...more,
  };
}
