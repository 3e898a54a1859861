// What a page is indexed under besides its words, and those that the kernel lists from its blocks.
import { fold } from "../analysis/fold.ts";
import { stemLanguage } from "../analysis/stem.ts";
import { formsOf, tokensOf } from "../analysis/tokens.ts";
import type { StoredDocument } from "../document/stored-document.ts";
import { suggestionKeyword } from "../index/label-rules.ts";
import { keywordTerm } from "../index/terms/format.ts";
import { homeTerm, imageTerm, imageTexts, metaTerm, siteTerm, variantTerm } from "../search/page-facts.ts";
import { nameWordsOf } from "../search/page-kinds.ts";
import { hostnameOf, hostOf, pathAndQueryOf } from "../url/parts.ts";
import { titleParts } from "./passages.ts";

const MAX_NAME_WORDS = 4;
const MAX_HOME_DEPTH = 2;
const SUGGESTED_WORD = /[\p{L}_][\p{L}\p{M}\p{N}_]+/gu;

/** `base` is the URL less its version and language. */
export function keywordsOf(url: string, base: string, document: StoredDocument): string[] {
  const { head } = document;
  const language = stemLanguage(head.language);
  return [
    keywordTerm("type", head.type),
    keywordTerm("language", head.language),
    ...(hostOf(url) === "" ? [] : [siteTerm(hostOf(url))]),
    ...Object.entries(head.meta).map(([name, value]) => metaTerm(name, value)),
    ...document
      .images()
      .flatMap((image) => tokensOf(imageTexts(image).join(" ")).map(({ text }) => imageTerm(text, language))),
    ...(base === url ? [] : [variantTerm(""), variantTerm(base)]),
    ...siteNamesOf(base, document).map(homeTerm),
    ...(titleParts(head.title)[0].match(SUGGESTED_WORD) ?? []).flatMap(
      (word) => suggestionKeyword(word, "title") || [],
    ),
  ];
}

/** What people may call the site, if this is its home page. */
function siteNamesOf(base: string, document: StoredDocument): string[] {
  const path = pathAndQueryOf(base).replace(/(?<=\/)(?:index|default)\.\w+$/, "");
  const folders = path.split("/").slice(1, -1);
  if (!path.endsWith("/") || folders.length > MAX_HOME_DEPTH) return [];
  const parts = titleParts(document.head.title);
  const heading = document.blocks().find(({ level }) => level === 1)?.text ?? "";
  if (folders.length > 0) {
    // A manual in a folder is told from a chapter by a title such as "Kettle 4.2 documentation".
    const titles = [parts[0], heading].filter((title) => nameWordsOf(title).length < formsOf(title).length - 1);
    return titles
      .map(nameWordsOf)
      .flatMap((words) => [words, words.filter((word) => word === fold(folders[0]))])
      .flatMap(asName);
  }
  const names = [...parts, heading].map(nameWordsOf).filter(({ length }) => length <= MAX_NAME_WORDS);
  const starts = names.flatMap((words) => words.map((_, i) => words.slice(0, i + 1)));
  return [...starts, ...hostnameOf(base).split(".").slice(0, -1).map(nameWordsOf)].flatMap(asName);
}

function asName(words: readonly string[]): string[] {
  return words.length > 0 && words.length <= MAX_NAME_WORDS ? [words.join(" ")] : [];
}
