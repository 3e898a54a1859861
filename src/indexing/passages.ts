// What comes before a page's blocks in the index: its title, its URL and its description.

import type { DocumentHead } from "../document/document.ts";
import { BODY, TITLE, URL_FIELD } from "../index/field-format.ts";
import { numberingLength } from "../index/label-rules.ts";
import type { Passage } from "../index/layout.ts";
import { NAME_LABEL, TITLE_LABEL } from "../index/outline-format.ts";
import { hostnameOf, legible, pathAndQueryOf, pathOf, unescaped } from "../url/parts.ts";

/** Where a title goes on to name its site or its section. */
const TITLE_BREAK = /\s[-–—|·•»:/]+\s|: |\s\(/g;
const MAX_URL_LENGTH = 300;
const MAX_PATH_LENGTH = 1000;
/** Where the parts of `TaxReturn2013` and `HTMLReport` meet. */
const PART_BREAK = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/u;
const HASH = /^[\da-f]{12,}$/i;

export function passagesOf(url: string, { title, description, type }: DocumentHead): Passage[] {
  const isFile = url.startsWith("file:") || (type !== "html" && type !== "record");
  return [titlePassage(title), isFile ? filePassage(url) : urlPassage(url), { text: description, field: BODY }];
}

/** The ranges of a title between its breaks, less its numbering. */
function titleRanges(text: string): { start: number; end: number }[] {
  const first = numberingLength(text);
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
  const labels = [...whole, ...ranges].map(({ start, end }) => ({ kind: TITLE_LABEL, start, end }));
  return { text, field: TITLE, labels };
}

/** The path, less what every URL has. A site's home page goes by the site's name. */
function urlPassage(url: string, shown = unescaped(pathAndQueryOf(url).slice(0, MAX_URL_LENGTH))): Passage {
  const path = shown.replace(/(?:\/index)?\.(?:s?html?|php|aspx?|jsp)(?=\?|$)|\/$/, "");
  const text = path || hostnameOf(url).replace(/^www\.|\.[a-z]+$|^[\d.]+$|^\[.*/g, "");
  return {
    text,
    field: URL_FIELD,
    labels: [{ kind: NAME_LABEL, start: text.lastIndexOf("/") + 1, end: text.length }],
  };
}

/** A file's path, which keeps its name however long it is. The parts of words that were run together follow it. */
function filePassage(url: string): Passage {
  const path = legible(pathOf(url)).slice(-MAX_PATH_LENGTH);
  const query = unescaped(pathAndQueryOf(url).slice(pathOf(url).length, MAX_URL_LENGTH));
  const passage = urlPassage(url, path + query);
  const parts = (path.match(/[\p{L}\p{M}\d]+/gu) ?? [])
    .filter((word) => !HASH.test(word) && PART_BREAK.test(word))
    .flatMap((word) => word.split(PART_BREAK));
  return { ...passage, text: [passage.text, ...parts].join(" ") };
}
