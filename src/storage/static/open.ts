// The entry of a bundle's search.js. scripts/join-static.js joins it with all that it imports.
import { addStemmer, type Stemmer } from "../../analysis/stem.ts";
import { ByteReader } from "../../base/bytes.ts";
import { ItsyError, isItsyError, refuseUsage } from "../../base/errors.ts";
import { Bundle, type StaticIndex } from "./bundle.ts";
import { BundleFiles, download } from "./files.ts";
import { MANIFEST_FILE, SCRIPT_FILE } from "./format.ts";

/** The export puts this before the script: the script's hash, and the stemmers of the site's languages. */
declare const ITSY_BUNDLE: { script: string; stemmers: Record<string, Stemmer> };
declare const location: { href: string } | undefined;

/** A page that stays open looks for a new deploy this often, as it may never miss a file of the old one. */
const MAX_AGE_MS = 5 * 60_000;

for (const [language, stemmer] of Object.entries(ITSY_BUNDLE.stemmers)) addStemmer(language, stemmer);

/** Opens the bundle in the folder at `url`, which is by default this script's own. It follows new deploys by itself. */
export async function open(url: string | URL = new URL(".", import.meta.url)): Promise<StaticIndex> {
  const base = URL.parse(String(url).replace(/\/?$/, "/"), typeof location === "object" ? location.href : undefined);
  if (!base || base.protocol === "file:")
    refuseUsage(
      `a bundle is read over HTTP, and "${url}" is no such URL; serve its site, and give the URL of its folder`,
    );
  const files = new BundleFiles(base);
  let current = await openDeploy(base, files, false);
  let checkedAt = Date.now();

  /** A file that has gone was replaced by a new deploy. */
  async function withCurrent<Result>(work: (index: StaticIndex) => Promise<Result>): Promise<Result> {
    if (Date.now() - checkedAt > MAX_AGE_MS) {
      checkedAt = Date.now();
      // The files that are at hand still serve a visitor who has gone offline.
      current = await openDeploy(base as URL, files, false).catch(() => current);
    }
    const tried = current;
    try {
      return await work(tried);
    } catch (error) {
      if (!isItsyError(error, "not-found")) throw error;
      if (current === tried) current = await openDeploy(base as URL, files, true);
      return work(current);
    }
  }

  return {
    search: (query, options) => withCurrent((index) => index.search(query, options)),
    suggest: (prefix, options) => withCurrent((index) => index.suggest(prefix, options)),
  };
}

/** With `bypassesCaches`, the manifest is asked for at a URL that no CDN has seen. */
async function openDeploy(base: URL, files: BundleFiles, bypassesCaches: boolean): Promise<StaticIndex> {
  const manifest = await download(new URL(MANIFEST_FILE + (bypassesCaches ? `?${Date.now()}` : ""), base), "no-cache");
  const parts: Uint8Array[] = [];
  for (const reader = new ByteReader(manifest); !reader.done; ) parts.push(reader.bytes(reader.varint()));
  const script = new TextDecoder().decode(parts[0]);
  if (script === ITSY_BUNDLE.script) return new Bundle(base, files, parts);
  return bypassesCaches ? openWithItsOwnScript(base, script) : openDeploy(base, files, true);
}

/** For a bundle that another release of itsy has written, or that has other languages. */
async function openWithItsOwnScript(base: URL, script: string): Promise<StaticIndex> {
  const { href } = new URL(`${SCRIPT_FILE}?${encodeURIComponent(script)}`, base);
  const own = href === import.meta.url ? null : await import(/* @vite-ignore */ href).catch(() => null);
  if (own) return own.open(base);
  throw new ItsyError("database", `the bundle at ${base} was written with another ${SCRIPT_FILE}; load that one`);
}
