import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { ItsyError, refuseUsage } from "../base/errors.ts";
import type { SourceKind } from "../storage/sources.ts";
import { isWebUrl, normalizeUrl } from "../url/normalize.ts";
import { unescaped } from "../url/parts.ts";
import { isPublicDomain } from "../url/scope.ts";
import { isFolder } from "./folder/paths.ts";

/** A source as it is known, whichever way it was typed. */
export interface Seed {
  kind: Exclude<SourceKind, "program">;
  seed: string;
  name: string;
  isBareDomain: boolean;
  /** The header that stands for a user and password in the URL. */
  authorization?: string;
}

const RECORDS = /\.(?:jsonl|ndjson)$/i;
/** Heritrix adds `.open` to a file that it is still writing, and Common Crawl's texts are `.wet`. */
const ARCHIVE = /\.(?:warc|wet)(?:\.gz)?(?:\.open)?$/i;
const BARE_HOST =
  /^(?:localhost|[\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)+\.?|[\p{L}\p{N}-]+(?=:\d)|\[[\da-f:]+\])(?::\d+)?(?:[/?#]\S*)?$/iu;
const THIS_MACHINE = /^(?:localhost|127\.[\d.]+|\[::1\])(?:[:/]|$)/i;
/** These are names of files, however much they look like domains. */
const FILE_NAME = /^[^/]*\.(?:txt|json|csv|xml|opml|html?|toml|db|gz|warc|pdf|docx?|xlsx?|pptx?|rtf|odt|epub)$/i;

/** Paths are relative to `folder`. One at which there is nothing is still a seed, as its drive may be unplugged. */
export function parseSeed(typed: string, folder = "."): Seed {
  const text = typed.trim();
  if (isWebUrl(text)) return webSeed(text, false);
  const isFileUrl = /^file:\/\/(?:localhost)?\/(?!.*%2f)/i.test(text);
  if (text === "" || (!isFileUrl && /^[a-z][a-z\d+.-]+:\/\//i.test(text))) throw notASource(text);
  const spelt = isFileUrl ? fileURLToPath(text) : existsSync(resolve(folder, typed)) ? typed : text;
  const path = resolve(folder, spelt.replace(/^~(?=[/\\]|$)/, homedir));
  const local = { seed: path, name: basename(path) || path, isBareDomain: false };
  if (!isFolder(path)) {
    if (RECORDS.test(text)) return { kind: "records", ...local };
    if (ARCHIVE.test(text)) return { kind: "archive", ...local };
    if (/\.opml$/i.test(text)) refuseUsage(`"${text}" is a list of sources; give it with --seeds`);
  }
  const mayBeHost = BARE_HOST.test(text) && !FILE_NAME.test(text);
  // A server on one's own machine seldom has a certificate.
  if (mayBeHost && !existsSync(path)) return webSeed(`${THIS_MACHINE.test(text) ? "http" : "https"}://${text}`, true);
  // A mirror has a folder for each host.
  if (mayBeHost && isFolder(path) && isPublicDomain(text))
    refuseUsage(`"${text}" is both a folder and a domain; write ./${text} or https://${text}`);
  return { kind: "folder", ...local };
}

/** Refuses a folder that is not there, unless it is among the `known` seeds. */
export function checkSeed(seed: Seed, typed: string, known: readonly string[]): Seed {
  if (seed.kind === "folder" && !existsSync(seed.seed) && !known.includes(seed.seed)) throw notASource(typed.trim());
  return seed;
}

function notASource(text: string): ItsyError {
  const cure = "give an http or https URL, a domain, or the path of a folder or file that exists";
  return new ItsyError("usage", `"${withoutPassword(text)}" is not a source: ${cure}`);
}

function webSeed(text: string, isBareDomain: boolean): Seed {
  const seed = normalizeUrl(text);
  if (seed === null) refuseUsage(`"${withoutPassword(text)}" is not a valid URL; check its host and port`);
  const { username, password } = new URL(text);
  const login = Buffer.from(`${unescaped(username)}:${unescaped(password)}`).toString("base64");
  // Every searcher sees the name, and a query may hold a token.
  const name = unescaped(seed.replace(/^https?:\/\/|\/?\?.*/g, "").replace(/^([^/]*)\/$/, "$1"));
  const authorization = username || password ? `Authorization: Basic ${login}` : undefined;
  return { kind: "web", seed, name, isBareDomain, authorization };
}

function withoutPassword(text: string): string {
  return text
    .slice(0, 2000)
    .replace(/(?<=^|[/\s])[^/\s:]*:(?!\/\/)\S*@/, "")
    .replace(/(?<=password=).*/is, "…")
    .slice(0, 200);
}
