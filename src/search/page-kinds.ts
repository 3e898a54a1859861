// Kinds of page that a query seldom means, or means by the site's name alone. Pages and queries are read alike here.
import { formsOf } from "../analysis/tokens.ts";

const HISTORIES =
  "release ?notes?|relnotes|release ?(?:log|history)|change ?logs?|(?:version|revision) history|what ?s new";
const LISTS = [
  "new features|deprecation timeline|deprecated (?:list|api)|glossary|acronyms|key words|reserved words",
  "table of contents|quick ?reference|all in one|all (?:classes|items|pages)",
  "(?:alphabetical|keyword|permuted|general|master) index",
].join("|");
const VERSION = "(?:release|changes in|migration to)(?: \\w+){0,2} v?\\d+";
/** "Change log level" goes on to another subject, and "Change log for 2.0" does not. */
const NAMES_DIGEST = new RegExp(`\\b(?:${HISTORIES}|${LISTS})(?:$| (?:for|in|of)\\b| v?\\d)|\\b${VERSION}`);
/** These name a digest only as all of a title or of a file's name. */
const IS_DIGEST = new RegExp(
  `^(?:${HISTORIES}|${LISTS}|releases?|changes|contents|site ?map|genindex|print|toc)(?: \\d+)*$`,
);
const HOLDS_DIGESTS = new RegExp(`^(?:${HISTORIES}|releases)$`);

/** Whether a page says a little of everything: release notes, a glossary, an index, or a whole manual in one. */
export function isDigest(title: string, folder: string, file: string): boolean {
  const [inTitle, inFolder, inFile] = [title, folder, file].map((text) => formsOf(text).join(" "));
  return (
    NAMES_DIGEST.test(inTitle) || IS_DIGEST.test(inTitle) || IS_DIGEST.test(inFile) || HOLDS_DIGESTS.test(inFolder)
  );
}

const ASKS_FOR_DIGEST = new RegExp(`\\b(?:${HISTORIES}|${LISTS}|release[ds]?|change[ds]|deprecated|removed|new in)\\b`);

/** Whether a query is for a digest, by its name or by a version's number. */
export function asksForDigest(query: string): boolean {
  return ASKS_FOR_DIGEST.test(formsOf(query).join(" ")) || /\d\.\d/.test(query);
}

const GENERIC_WORDS = new Set(
  `the welcome to home page homepage index start main official site website www project documentation docs doc manual
  reference guide user users handbook book overview version release v s`.split(/\s+/),
);

/** The words of a site's name, less those that any site has: "kettle" for "The Kettle 4.2 documentation". */
export function nameWordsOf(text: string): string[] {
  return formsOf(text).filter((form) => !GENERIC_WORDS.has(form) && !/^v?\d+$/.test(form));
}
