import { loadStemmers, stemLanguage } from "../analysis/stem.ts";
import { tokensOf } from "../analysis/tokens.ts";
import { hashText } from "../base/hash.ts";
import type { Block, DocumentHead } from "../document/document.ts";
import { StoredDocument } from "../document/stored-document.ts";
import type { Built } from "../index/blobs.ts";
import { ContentBuilder } from "../index/build.ts";
import { BODY, DEFINITION, HEADING, TITLE, URL_FIELD } from "../index/fields.ts";
import type { IndexDocument, Passage } from "../index/layout.ts";
import { DEFINITION_LABEL, HEADING_LABEL, ID_LABEL, LEAD_LABEL, NAME_LABEL, TITLE_LABEL } from "../index/outline.ts";
import type { ContentHeader } from "../index/segment.ts";
import { keywordTerm } from "../index/terms/format.ts";
import { encodeDuplicateKeys, imageTerm, imageTexts, metaTerm, siteTerm } from "../search/page-facts.ts";
import { TUNING } from "../search/tuning.ts";
import type { StoredPage } from "../storage/pages.ts";
import { hostnameOf, hostOf, pathAndQueryOf, unescaped } from "../url/parts.ts";
import { qualityOf } from "./quality.ts";

/** A segment's content, of pages in the order of their URLs. */
export async function contentOf(pages: readonly StoredPage[]): Promise<Built<ContentHeader>> {
  const builder = new ContentBuilder(pages.length);
  for (const page of pages) builder.add(await toIndexDocument(page));
  return builder.finish(TUNING);
}

export async function toIndexDocument({ id, url, document, template, listedDate }: StoredPage): Promise<IndexDocument> {
  const stored = new StoredDocument(document, template);
  const { head } = stored;
  const entries = [...stored.entries()];
  const blocks = entries.map(([, block]) => block);
  const language = stemLanguage(head.language);
  await loadStemmers([language]);
  const keywords = [
    keywordTerm("type", head.type),
    keywordTerm("language", head.language),
    ...(hostOf(url) === "" ? [] : [siteTerm(hostOf(url))]),
    ...Object.entries(head.meta).map(([name, value]) => metaTerm(name, value)),
    ...stored
      .images()
      .flatMap((image) => tokensOf(imageTexts(image).join(" ")).map(({ text }) => imageTerm(text, language))),
  ];
  const duplicateKeys = {
    titleHash: hashText(head.title),
    canonical: head.canonical ?? "",
  };
  return {
    key: url,
    id,
    language,
    date: head.date ?? listedDate,
    quality: qualityOf(head, blocks),
    passages: passagesOf(url, head, entries),
    keywords,
    payload: encodeDuplicateKeys(duplicateKeys, url),
  };
}

// How a page is laid out in the index: its title, its URL, its description and then its blocks.

/** "9.3. ", "F.25. ", "Chapter 11. " and the like, which are no part of a heading's subject. */
const NUMBERING = /^(?:(?:\p{L}+\s)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.)]|\d+(?:\.\d+)+)\s+(?=\S)/u;
/** Where a title goes on to name its site or its section. */
const TITLE_BREAK = /\s[-–—|·•»:/]+\s|: |\s\(/g;
/** Longer than this, a heading or term is a paragraph that is marked up wrongly. */
const MAX_LABEL_LENGTH = 400;
const MAX_LEAD_LENGTH = 200;
const MAX_URL_LENGTH = 300;

function passagesOf(url: string, head: DocumentHead, entries: readonly [number, Block][]): Passage[] {
  const passages = [
    titlePassage(head.title),
    urlPassage(url),
    { text: head.description, field: BODY, block: 0, shown: false },
  ];
  for (const [index, block] of entries) {
    const id = idWords(block);
    if (id)
      passages.push({
        text: id,
        field: DEFINITION,
        block: index,
        shown: false,
        labels: [{ kind: ID_LABEL, start: 0, end: id.length }],
      });
    passages.push(blockPassage(block, index));
  }
  return passages;
}

function titlePassage(text: string): Passage {
  const first = NUMBERING.exec(text)?.[0].length ?? 0;
  const labels = [{ kind: TITLE_LABEL, start: first, end: text.length }];
  let start = first;
  for (const match of text.slice(first).matchAll(TITLE_BREAK)) {
    labels.push({ kind: TITLE_LABEL, start, end: first + match.index });
    start = first + match.index + match[0].length;
  }
  if (start > first) labels.push({ kind: TITLE_LABEL, start, end: text.length });
  return { text, field: TITLE, block: 0, shown: false, labels };
}

/** The path, less what every URL has. A site's home page goes by the site's name. */
function urlPassage(url: string): Passage {
  const path = unescaped(pathAndQueryOf(url).slice(0, MAX_URL_LENGTH)).replace(
    /(?:\/index)?\.(?:s?html?|php|aspx?|jsp)(?=\?|$)|\/$/,
    "",
  );
  const text = path || hostnameOf(url).replace(/^www\.|\.[a-z]+$|^[\d.]+$|^\[.*/g, "");
  return {
    text,
    field: URL_FIELD,
    block: 0,
    shown: false,
    labels: [{ kind: NAME_LABEL, start: text.lastIndexOf("/") + 1, end: text.length }],
  };
}

function blockPassage({ kind, text, linked, anchor }: Block, block: number): Passage {
  // A heading that is a link names another page, as in a table of contents.
  const isLabel =
    !linked &&
    text.length <= (kind === "lead" ? MAX_LEAD_LENGTH : MAX_LABEL_LENGTH) &&
    kind !== "text" &&
    kind !== "code";
  if (!isLabel) return { text, field: BODY, block, shown: true };
  // Authors give an id to a term that they expect to be looked up. One without is more often a parameter or a value.
  const [field, label] =
    kind === "heading"
      ? [HEADING, HEADING_LABEL]
      : kind === "definition"
        ? [DEFINITION, anchor ? DEFINITION_LABEL : LEAD_LABEL]
        : [BODY, LEAD_LABEL];
  return {
    text,
    field,
    block,
    shown: true,
    labels: [{ kind: label, start: NUMBERING.exec(text)?.[0].length ?? 0, end: text.length }],
  };
}

/** A label's id, if it is a fuller name for it: `shop.Basket.add` for "add(item)". Most ids only repeat it, or mean nothing. */
function idWords({ anchor, text }: Block): string | undefined {
  if (!anchor || anchor.length > MAX_LEAD_LENGTH) return undefined;
  const id = unescaped(anchor).replace(/\(.*/s, "");
  const words = id.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const own = new Set(
    text
      .slice(0, MAX_LABEL_LENGTH)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu),
  );
  return own.has(words.at(-1) ?? "") && words.some((word) => word.length > 1 && !own.has(word)) ? id : undefined;
}
