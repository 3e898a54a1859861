import { matchesPieces } from "../base/wildcard.ts";
import { containersOf } from "./members.ts";
import { pathAndQueryOf, unescaped } from "./parts.ts";

export type UrlTest = (url: string) => boolean;

/**
 * Whether a URL matches any of `globs`. `*` and `**` both match any text, slashes too, and nothing else is special,
 * since `?` and brackets are common in URLs. A glob that starts with `/` sees the path and query only.
 */
export function globTest(globs: readonly string[]): UrlTest {
  const patterns = globs.flatMap(patternsOf);
  if (patterns.length === 0) return () => false;
  return (url) => {
    const whole = comparable(url);
    return patterns.some(({ pathOnly, pieces }) =>
      matchesPieces(pathOnly ? pathAndQueryOf(whole) : whole, pieces, true),
    );
  };
}

export interface GlobPattern {
  pathOnly: boolean;
  /** The `comparable` texts between the stars. */
  pieces: string[];
}

export function patternsOf(glob: string): GlobPattern[] {
  return withEmptyFolderRuns(glob).map((one) => ({
    pathOnly: one.startsWith("/"),
    pieces: one.split(/\*+/).map(comparable),
  }));
}

/** macOS stores an accented letter as two characters, and a keyboard types it as one. */
export function comparable(text: string): string {
  return /[^ -$&-~]/.test(text) ? unescaped(text).normalize() : text;
}

const MAX_FOLDER_RUNS = 6;

// As in a shell, a `**` between two slashes may stand for no folder at all.
function withEmptyFolderRuns(glob: string): string[] {
  const [first, ...rest] = glob.split("/**/");
  if (rest.length > MAX_FOLDER_RUNS) return [glob];
  return rest.reduce((heads, tail) => heads.flatMap((head) => [`${head}/${tail}`, `${head}/*/${tail}`]), [first]);
}

/** Whether a URL, or a container that it lies in, is one of `patterns`, or matches one of those that are globs. */
export function blockTest(patterns: readonly string[]): UrlTest {
  const isGlob = (pattern: string): boolean => pattern.includes("*") || pattern.startsWith("/");
  if (patterns.length === 0) return () => false;
  const urls = new Set(patterns.map(comparable));
  const matchesGlob = globTest(patterns.filter(isGlob));
  const matches = (url: string): boolean => urls.has(comparable(url)) || matchesGlob(url);
  return (url) => matches(url) || containersOf(url).some(matches);
}
