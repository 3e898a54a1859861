import { existsSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { ItsyError } from "../base/errors.ts";
import { isWebUrl, normalizeUrl } from "../url/normalize.ts";
import { unescaped } from "../url/parts.ts";

/** A source as it is known, whichever way it was typed. */
export interface Seed {
  kind: "web" | "records";
  seed: string;
  name: string;
  isBareDomain: boolean;
  /** The header that stands for a user and password in the URL. */
  authorization?: string;
}

const RECORDS = /\.(?:jsonl|ndjson)$/i;
const BARE_HOST =
  /^(?:localhost|[\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)+\.?|[\p{L}\p{N}-]+(?=:\d)|\[[\da-f:]+\])(?::\d+)?(?:[/?#]\S*)?$/iu;
const THIS_MACHINE = /^(?:localhost|127\.[\d.]+|\[::1\])(?:[:/]|$)/i;
/** These are names of files, however much they look like domains. */
const FILE_NAME = /^[^/]*\.(?:txt|json|csv|xml|opml|html?|toml|db|gz|warc|pdf)$/i;

/** Paths are relative to `folder`. */
export function parseSeed(typed: string, folder = "."): Seed {
  const text = typed.trim();
  if (isWebUrl(text)) return webSeed(text, false);
  const path = /^file:\/\/(?:localhost)?\//i.test(text) ? fileURLToPath(text) : resolve(folder, text);
  if (RECORDS.test(text)) return { kind: "records", seed: path, name: basename(path), isBareDomain: false };
  const isFile = existsSync(path) && statSync(path).isFile();
  // A server on one's own machine seldom has a certificate.
  if (BARE_HOST.test(text) && !FILE_NAME.test(text) && !isFile)
    return webSeed(`${THIS_MACHINE.test(text) ? "http" : "https"}://${text}`, true);
  const hint = isFile ? "; give a list of sources with --seeds" : "";
  throw new ItsyError(
    "usage",
    `"${withoutPassword(text)}" is not a source: give an http or https URL, a domain or a .jsonl file${hint}`,
  );
}

function webSeed(text: string, isBareDomain: boolean): Seed {
  const seed = normalizeUrl(text);
  if (seed === null)
    throw new ItsyError("usage", `"${withoutPassword(text)}" is not a valid URL; check its host and port`);
  const { username, password } = new URL(text);
  const login = Buffer.from(`${unescaped(username)}:${unescaped(password)}`).toString("base64");
  const name = unescaped(seed.replace(/^https?:\/\//, "").replace(/^([^/]*)\/$/, "$1"));
  return {
    kind: "web",
    seed,
    name,
    isBareDomain,
    authorization: username || password ? `Authorization: Basic ${login}` : undefined,
  };
}

function withoutPassword(text: string): string {
  return text.slice(0, 200).replace(/[^/\s]*:[^/\s]*@/, "");
}
