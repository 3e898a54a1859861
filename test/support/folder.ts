import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { collect, newEngine, scratch } from "./itsy.ts";

/** A folder of `files`, by their paths, with an engine whose database lies elsewhere. */
export async function folderOf(files = {}) {
  const root = join(scratch(), "papers");
  mkdirSync(root);
  const at = (path = "") => join(root, path);
  const write = (path, content) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  const engine = await newEngine();
  const url = (path) => pathToFileURL(at(path)).href;
  const within = (address) => decodeURIComponent(address.replace(url("/"), ""));
  return {
    root,
    at,
    url,
    write,
    engine,
    crawl: (options = {}) => engine.crawl([root], options),
    indexed: async () => (await collect(engine.urls())).map(within).sort(),
    links: async () => (await collect(engine.links())).map(({ from, to }) => `${within(from)} > ${within(to)}`).sort(),
    finds: async (query) =>
      (await engine.search(query, { match: "all", correct: false, limit: 100 })).hits
        .map((hit) => within(hit.url))
        .sort(),
  };
}

export const notes = (count, folder = "") =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`${folder}n${i}.txt`, `note ${"word ".repeat(i)}`]));
