// A running server outlives a mistake in its configuration file, and must not show what the owner was about to shut.
import { parse } from "smol-toml";
import type { Config, Restriction } from "./option-types.ts";
import { parsePrincipal } from "./principals.ts";

const MATCH_KEY = /\bmatch\s*[=:]\s*["']?([/*][^"'\r\n]*|[a-z][a-z\d+.*-]*[:*][^"'\r\n]*)/gi;

/** The rules that a file with a mistake seems to have. One that cannot be read admits nobody. */
export function rulesIn(text: string): Pick<Config, "sources"> & { restrictions: Restriction[] } {
  const top = parseOrNothing(text);
  const read = tablesIn(top.restrict).flatMap(({ match, readers }) =>
    typeof match === "string" ? { match, readers: readersIn(readers) } : [],
  );
  const unread = Array.from(text.replace(/^\s*#.*/gm, "").matchAll(MATCH_KEY), ([, match]) => match.trim())
    .filter((match) => !read.some((rule) => rule.match === match))
    .map((match) => ({ match, readers: [] }));
  const sources = tablesIn(top.source).flatMap(({ seed, readers = top.readers }) =>
    typeof seed === "string" && readers !== undefined ? { seed, options: { readers: readersIn(readers) } } : [],
  );
  return { restrictions: [...read, ...unread], sources };
}

function parseOrNothing(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch {
    return {};
  }
}

function tablesIn(value: unknown): Record<string, unknown>[] {
  return [value]
    .flat()
    .filter((table): table is Record<string, unknown> => typeof table === "object" && table !== null);
}

function readersIn(value: unknown): string[] {
  return [value].flat().flatMap((text) => parsePrincipal(String(text)) ?? []);
}
