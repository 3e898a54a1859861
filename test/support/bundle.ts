import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { commandIn, scratch } from "./itsy.ts";
import { startSite } from "./site.ts";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** A built site of `files`, by their paths. `build` runs `itsy static` on it, in a working folder of its own. */
export function builtSite(files = {}) {
  const root = join(scratch(), "public");
  const write = (more) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
  };
  mkdirSync(root);
  write(files);
  const itsy = commandIn();
  const build = async (...args) => {
    const { status, stdout, stderr } = await itsy.run("static", root, "--json", ...args);
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  return { root, bundle: join(root, "itsy"), write, itsy, build };
}

/** The plainest of static hosts: it compresses nothing, and knows few types. `missing` answers for a file that is not there. */
export function hostFolder(root, { prefix = "", headers = {}, missing = { status: 404 }, host = undefined } = {}) {
  const answer = ({ url }) => {
    const path = decodeURIComponent(url.replace(/\?.*/, "")).replace(/\/$/, "/index.html");
    const file = join(root, path.slice(prefix.length));
    if (!path.startsWith(prefix) || !existsSync(file) || !statSync(file).isFile()) return missing;
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    return { headers: { "content-type": type, ...headers }, body: readFileSync(file) };
  };
  return startSite({ "*": answer }, { host });
}

/** Opens the bundle at `url` with a copy of the search.js in `folder`, which Node itself loads. */
export function openBundle(folder, url) {
  const copy = join(scratch(), "search.mjs");
  copyFileSync(join(folder, "search.js"), copy);
  return createRequire(import.meta.url)(copy).open(url);
}

/** By path, the bytes of each file in a folder. */
export function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return new Map(paths.map((path) => [path, readFileSync(join(folder, path))]));
}

/** All of a bundle's bytes, unpacked. */
export function contentsOf(folder) {
  const unpacked = Array.from(filesIn(folder), ([path, bytes]) => (path.endsWith(".bin") ? gunzipSync(bytes) : bytes));
  return Buffer.concat(unpacked).toString("latin1");
}
