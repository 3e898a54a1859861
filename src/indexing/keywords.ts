// What a page is indexed under besides its words.
import { hasCompounds, MIN_COMPOUND_LENGTH } from "../analysis/compounds.ts";
import { fold } from "../analysis/fold.ts";
import { isFunctionWord } from "../analysis/function-words.ts";
import { stemLanguage } from "../analysis/stem.ts";
import { formsOf, tokensOf } from "../analysis/tokens.ts";
import type { Block, DocumentHead, Image } from "../document/document.ts";
import { keywordTerm } from "../index/terms/format.ts";
import { homeTerm, imageTerm, imageTexts, metaTerm, siteTerm, variantTerm } from "../search/page-facts.ts";
import { nameWordsOf } from "../search/page-kinds.ts";
import { hostnameOf, hostOf, pathAndQueryOf } from "../url/parts.ts";
import { titleParts } from "./passages.ts";

const MAX_NAME_WORDS = 4;
const MAX_HOME_DEPTH = 2;
const MAX_HEADING_LENGTH = 120;
const LONG_WORDS = new RegExp(`\\p{L}{${MIN_COMPOUND_LENGTH},}`, "gu");

interface KeywordSource {
  url: string;
  /** The URL less its version and language. */
  base: string;
  head: DocumentHead;
  blocks: readonly Block[];
  images: readonly Image[];
}

export function keywordsOf(page: KeywordSource): string[] {
  const { url, base, head, blocks, images } = page;
  const language = stemLanguage(head.language);
  return [
    keywordTerm("type", head.type),
    keywordTerm("language", head.language),
    ...(hostOf(url) === "" ? [] : [siteTerm(hostOf(url))]),
    ...Object.entries(head.meta).map(([name, value]) => metaTerm(name, value)),
    ...images.flatMap((image) => tokensOf(imageTexts(image).join(" ")).map(({ text }) => imageTerm(text, language))),
    ...(base === url ? [] : [variantTerm(""), variantTerm(base)]),
    ...siteNamesOf(page).map(homeTerm),
    ...suggestedIn(titleParts(head.title)[0]).map((word) => keywordTerm("title", word)),
    ...new Set(blocks.flatMap(suggestedByBlock).map((word) => keywordTerm("heading", word))),
    ...(hasCompounds(language) ? compoundsIn(page).map((word) => keywordTerm("compound", word)) : []),
  ];
}

/** What people may call the site, if this is its home page. */
function siteNamesOf({ base, head, blocks }: KeywordSource): string[] {
  const path = pathAndQueryOf(base).replace(/(?<=\/)(?:index|default)\.\w+$/, "");
  const folders = path.split("/").slice(1, -1);
  if (!path.endsWith("/") || folders.length > MAX_HOME_DEPTH) return [];
  const parts = titleParts(head.title);
  const heading = blocks.find(({ level }) => level === 1)?.text ?? "";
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

function suggestedByBlock({ kind, text, anchor, linked }: Block): string[] {
  if (linked) return [];
  if (kind === "heading") return text.length > MAX_HEADING_LENGTH ? [] : suggestedIn(text.replace(/\(.*/s, ""));
  if (text.startsWith("-") && kind !== "text" && kind !== "code")
    return (text.match(/--[a-z][\w-]*/gi) ?? []).map(listed);
  // A defined name is the last before its arguments, as in "class shop.Basket(owner)".
  const signature = kind === "definition" && anchor ? text.slice(0, MAX_HEADING_LENGTH) : "";
  return signature.includes("(")
    ? suggestedIn(signature.replace(/\(.*/s, "")).slice(-1)
    : suggestedIn(signature).slice(0, 1);
}

function suggestedIn(label: string): string[] {
  return (label.match(/[\p{L}_][\p{L}\p{M}\p{N}_]+/gu) ?? []).map(listed).filter((entry) => !isFunctionWord(entry));
}

/** A word's folded form, and then the word as it is written if that is otherwise: "cafe café". */
function listed(word: string): string {
  const [form, lower] = [fold(word), word.toLowerCase()];
  return form === lower ? form : `${form} ${lower}`;
}

function compoundsIn({ head, blocks }: KeywordSource): string[] {
  const words = new Set(
    [head.title, ...blocks.map(({ text }) => text)].flatMap((text) => text.match(LONG_WORDS) ?? []),
  );
  return Array.from(words, fold);
}
