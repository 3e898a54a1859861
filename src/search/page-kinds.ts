// Kinds of page that a query seldom means, or means by the site's name alone. Pages and queries are read alike here.
import { formsOf } from "../analysis/tokens.ts";

const DIGEST_NAMES = [
  "release ?notes?|relnotes|release ?(?:log|history)|releases? v?\\d+|change ?logs?|(?:version|revision) history",
  "what ?s new|new features|changes in (?:\\w+ ){0,2}v?\\d+|migration to version|deprecation timeline|deprecated (?:list|api)",
  "glossary|acronyms|key words|reserved words|site ?map|table of contents|quick ?reference|all in one|single page|all (?:classes|items|pages)",
  "(?:alphabetical|keyword|permuted|general|master) index|genindex",
].join("|");
const NAMES_DIGEST = new RegExp(`\\b(?:${DIGEST_NAMES})\\b`);
/** These name a digest only as a whole title, folder or file name. */
const IS_DIGEST = new RegExp(`^(?:${DIGEST_NAMES}|releases?|changes|contents|print|toc)(?: \\d+)*$`);

/** Whether a page says a little of everything: release notes, a glossary, an index, or a whole manual in one. */
export function isDigest(title: string, pathNames: readonly string[]): boolean {
  const words = formsOf(title).join(" ");
  return (
    NAMES_DIGEST.test(words) ||
    [words, ...pathNames.map((name) => formsOf(name).join(" "))].some((name) => IS_DIGEST.test(name))
  );
}

/** Whether a query is for a digest, by its name or by a version's number. */
export function asksForDigest(query: string): boolean {
  const words = formsOf(query).join(" ");
  return (
    NAMES_DIGEST.test(words) ||
    /\b(?:release[ds]?|change[ds]|deprecated|removed|new in)\b/.test(words) ||
    /\d\.\d/.test(query)
  );
}

const GENERIC_WORDS = new Set(
  `the welcome to home page homepage index start main official site website www project documentation docs doc manual
  reference guide user users handbook book overview version release v s`.split(/\s+/),
);

/** The words of a site's name, less those that any site has: "kettle" for "The Kettle 4.2 documentation". */
export function nameWordsOf(text: string): string[] {
  return formsOf(text).filter((form) => !GENERIC_WORDS.has(form) && !/^v?\d+$/.test(form));
}
