import { ItsyError } from "../base/errors.ts";
import { parseSeed } from "../sources/seeds.ts";
import type { Source } from "../store/sources.ts";
import type { Store } from "../store/store.ts";
import { isWebUrl, normalizeUrl, recordKey } from "../url/normalize.ts";
import { urlsOfPath } from "./local-files.ts";

/** The URLs that a person may mean by `typed`, which may be a path, the likeliest first. */
export async function spellingsOf(store: Store, typed: string): Promise<string[]> {
  const text = typed.trim();
  // A URL parser would take the first folder of a bare path for a host.
  const withScheme = /^(?:\/(?!\/)|[a-z][a-z\d+.-]*:(?!\d+(?:\/|$)))/i.test(text)
    ? []
    : [`https://${text}`, `http://${text}`];
  const ofFiles = isWebUrl(text) ? [] : urlsOfPath(await store.sources.list(), typed);
  if (ofFiles.length > 0) return [...new Set([...ofFiles, recordKey(text) ?? ofFiles[0]])];
  const spellings = [recordKey(text), ...[text, ...withScheme].map((url) => normalizeUrl(url))];
  return [...new Set(spellings.filter((url) => url !== null))];
}

/** The first thing that `find` has for one of the spellings of `typed`. */
export async function findByUrl<Found>(
  store: Store,
  typed: string,
  find: (url: string) => Promise<Found | null>,
): Promise<Found | null> {
  for (const url of await spellingsOf(store, typed)) {
    const found = await find(url);
    if (found) return found;
  }
  return null;
}

/** The source that `typed` is the seed or the name of. */
export function findSource(sources: readonly Source[], typed: string): Source {
  let seed = "";
  try {
    seed = parseSeed(typed).seed;
  } catch {
    // Then it can only be a name.
  }
  const named = sources.filter(({ name }) => name.toLowerCase() === typed.trim().toLowerCase());
  const source = sources.find((candidate) => candidate.seed === seed) ?? (named.length === 1 ? named[0] : undefined);
  if (source) return source;
  if (named.length > 1)
    throw new ItsyError(
      "usage",
      `${named.length} sources are called "${typed}"; give the seed of one, such as ${named[0].seed}`,
    );
  throw new ItsyError("not-found", `there is no source "${typed}"; "itsy status" lists them`);
}
