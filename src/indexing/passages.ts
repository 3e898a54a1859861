// How a page is laid out in the index: its title, its URL, its description and then its blocks.

import { fold } from "../analysis/fold.ts";
import type { Block, DocumentHead } from "../document/document.ts";
import { BODY, DEFINITION, HEADING, TITLE, URL_FIELD } from "../index/fields.ts";
import type { Label, Passage } from "../index/layout.ts";
import { DEFINITION_LABEL, HEADING_LABEL, ID_LABEL, LEAD_LABEL, NAME_LABEL, TITLE_LABEL } from "../index/outline.ts";
import { hostnameOf, pathAndQueryOf, unescaped } from "../url/parts.ts";

/** "9.3. ", "F.25. ", "Chapter 11. " and the like, which are no part of a heading's subject. */
const NUMBERING = /^(?:(?:\p{L}+\s)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.)]|\d+(?:\.\d+)+)\s+(?=\S)/u;
/** Where a title goes on to name its site or its section. */
const TITLE_BREAK = /\s[-–—|·•»:/]+\s|: |\s\(/g;
/** Longer than this, a heading or term is a paragraph that is marked up wrongly. */
const MAX_LABEL_LENGTH = 400;
const MAX_LEAD_LENGTH = 200;
const MAX_URL_LENGTH = 300;

export function passagesOf(url: string, head: DocumentHead, entries: readonly [number, Block][]): Passage[] {
  const passages = [
    titlePassage(head.title),
    urlPassage(url),
    { text: head.description, field: BODY, block: 0, shown: false },
  ];
  const firstHeading = entries.find(([, { kind }]) => kind === "heading")?.[1];
  for (const [index, block] of entries) {
    const id = idWords(block);
    if (id)
      passages.push({
        text: id,
        field: DEFINITION,
        block: index,
        shown: false,
        labels: [labelOf(ID_LABEL, id)],
      });
    passages.push(
      blockPassage(block, index, block === firstHeading && (block.level === 1 || head.title.includes(block.text))),
    );
  }
  return passages;
}

/** The ranges of a title between its breaks, less its numbering. */
function titleRanges(text: string): { start: number; end: number }[] {
  const first = NUMBERING.exec(text)?.[0].length ?? 0;
  const breaks = [...text.slice(first).matchAll(TITLE_BREAK)].map(({ index, 0: { length } }) => [
    first + index,
    length,
  ]);
  const starts = [first, ...breaks.map(([index, length]) => index + length)];
  return starts.map((start, i) => ({ start, end: breaks[i]?.[0] ?? text.length }));
}

/** There is always a first, which is mostly the page's own subject. */
export function titleParts(text: string): string[] {
  return titleRanges(text).map(({ start, end }) => text.slice(start, end));
}

function titlePassage(text: string): Passage {
  const ranges = titleRanges(text);
  const whole = ranges.length > 1 ? [{ start: ranges[0].start, end: text.length }] : [];
  const labels = [...whole, ...ranges].map(({ start, end }) => labelOf(TITLE_LABEL, text, start, end));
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

function blockPassage({ kind, text, linked, anchor }: Block, block: number, isTitle: boolean): Passage {
  // A heading that is a link names another page, as in a table of contents.
  const isLabel =
    !linked &&
    text.length <= (kind === "lead" ? MAX_LEAD_LENGTH : MAX_LABEL_LENGTH) &&
    kind !== "text" &&
    kind !== "code";
  if (!isLabel) return { text, field: BODY, block, shown: true, codeStart: kind === "code" ? 0 : undefined };
  // Authors give an id to a term that they expect to be looked up. One without is more often a parameter or a value.
  const [field, label] =
    kind === "heading"
      ? [HEADING, isTitle ? TITLE_LABEL : HEADING_LABEL]
      : kind === "definition"
        ? [DEFINITION, anchor ? DEFINITION_LABEL : LEAD_LABEL]
        : [BODY, LEAD_LABEL];
  const start = NUMBERING.exec(text)?.[0].length ?? 0;
  // A signature names what stands before its arguments.
  const parenthesis = text.search(kind === "heading" ? /(?<=\w)\(/ : /(?<=\w) ?\(/);
  const end = parenthesis > start ? parenthesis : text.length;
  const labels = [labelOf(label, text, start, end)];
  // An id that is one word of its heading tells the name from the rest, as "timeout" does in "Timeout Directive".
  const name = anchor && label === HEADING_LABEL ? text.toLowerCase().indexOf(anchor.toLowerCase(), start) : -1;
  if (anchor && name >= 0 && anchor.length < end - start)
    labels.push(labelOf(ID_LABEL, text, name, name + anchor.length));
  return { text, field, block, shown: true, labels, codeStart: end };
}

/** The name that a label is about. It ends an id, starts a definition, and is all of a title or a heading. */
const NAME_PLACES = new Map([
  [ID_LABEL, /\w+$/],
  [DEFINITION_LABEL, /^\w+(?![\w.:-])/],
  [LEAD_LABEL, /^\w+(?![\w.:-])/],
]);

function labelOf(kind: number, text: string, start = 0, end = text.length): Label {
  const name = (NAME_PLACES.get(kind) ?? /^\w+$/).exec(text.slice(start, end))?.[0] ?? "";
  return { kind, start, end, name: /_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}/.test(name) ? fold(name) : undefined };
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
