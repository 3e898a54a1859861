// A running server outlives a mistake in its configuration file, and must not show what the owner was about to shut.
import { parse } from "smol-toml";
import type { Config, Restriction } from "./option-types.ts";
import { parsePrincipal } from "./principals.ts";

const READERS_LINE = /^\s*readers?\b/i;

/** The rules that a file with a mistake seems to have. Each table is read alone, and one that cannot be admits nobody. */
export function rulesIn(text: string): Pick<Config, "sources"> & { restrictions: Restriction[] } {
  const rules: ReturnType<typeof rulesIn> = { restrictions: [], sources: [] };
  for (const table of text.replace(/^[ \t]*#.*/gm, "").split(/^(?=[ \t]*\[+[ \t]*[a-z]+[ \t]*(?:\]|$))/im)) {
    const lines = table.split(/\r?\n/);
    const readers = readersIn(lines.slice(1).join("\n"));
    const valuesOf = (key: RegExp): string[] => lines.filter((line) => key.test(line)).flatMap(valuesIn);
    const globs = valuesOf(
      /^\s*\[*\s*restr/i.test(lines[0]) ? /^\s*(?!readers?\b)[\w-]+\s*[=:]/i : /^\s*match\b.*[/*]/i,
    );
    for (const glob of globs) rules.restrictions.push({ match: /^[/*]|:/.test(glob) ? glob : `*${glob}`, readers });
    if (lines.some((line) => READERS_LINE.test(line)))
      for (const seed of valuesOf(/^\s*seed\b/i)) rules.sources.push({ seed, options: { readers } });
  }
  return rules;
}

/** What stands after a line's key, in any quotes or none. */
function valuesIn(line: string): string[] {
  const value = line.replace(/^[^=:]*[=:]/, "").replace(/\s#.*/, "");
  return value
    .split(/["'“”‘’[\]]+/)
    .map((piece) => piece.trim())
    .filter((piece) => /[^,]/.test(piece));
}

function readersIn(table: string): string[] {
  try {
    return [parse(table).readers].flat().flatMap((text) => parsePrincipal(String(text)) ?? []);
  } catch {
    return [];
  }
}
