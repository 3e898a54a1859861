import { addTo } from "../../base/collections.ts";
import type { FontStatistics } from "./font-statistics.ts";
import type { Line } from "./lines.ts";

const MIN_PAGES = 3;
/** A header or footer has at most this many rows, and lies this many leadings or more from the text. */
const MAX_ROWS = 2;
const MIN_GAP = 1.4;
/** The most by which a printed page number may differ from the page's index, because of front matter. */
const MAX_NUMBER_OFFSET = 50;
const PAGE_NUMBER = /^(?:\d{1,5}|[ivxlc]{1,7})$/;

/**
 * Removes running headers and footers: lines set apart at the top or bottom that recur in the same place, differing at
 * most in the page number. The first occurrence of one with words is kept, so that it can be found.
 */
export function withoutHeadersAndFooters(pages: readonly Line[][], fonts: FontStatistics): Line[][] {
  const edges = pages.map((lines, page) => new Map(edgeLines(lines, fonts).map((line) => [line, keysOf(line, page)])));
  const counts = new Map<string, number>();
  for (const edge of edges) for (const key of new Set([...edge.values()].flat())) addTo(counts, key);
  const least = Math.max(2, Math.min(MIN_PAGES, pages.length));
  const seen = new Set<string>();
  return pages.map((lines, page) =>
    lines.filter((line) => {
      const key = edges[page].get(line)?.find((one) => (counts.get(one) ?? 0) >= least);
      if (key === undefined) return true;
      const isFirst = !seen.has(key);
      seen.add(key);
      return isFirst && !PAGE_NUMBER.test(line.text) && /\p{L}/u.test(line.text.replace(/\b(?:page|of)\b/gi, ""));
    }),
  );
}

function edgeLines(lines: readonly Line[], fonts: FontStatistics): Line[] {
  const rows = [...new Set(lines.map(({ baseline }) => Math.round(baseline)))].sort((a, b) => a - b);
  const gap = MIN_GAP * fonts.leadingOf(fonts.bodySize);
  const setApart = (outer: number[]): number[] =>
    outer.slice(0, 1 + outer.findLastIndex((row, i) => Math.abs(outer[i + 1] - row) >= gap));
  const edge = new Set([...setApart(rows.slice(0, MAX_ROWS + 1)), ...setApart(rows.slice(-MAX_ROWS - 1).reverse())]);
  return lines.filter(({ baseline, size, level }) => edge.has(Math.round(baseline)) && !level && !fonts.levelOf(size));
}

/** Two lines are the same header or footer if they share a key. Page numbers are keyed by their offset from `page`. */
function keysOf({ text, baseline }: Line, page: number): string[] {
  const texts = [PAGE_NUMBER.test(text) && !/\d/.test(text) ? "roman" : text];
  const numbers = text.length > 200 ? [] : text.matchAll(/\d+/g);
  for (const { 0: number, index } of numbers) {
    const offset = Number(number) - page;
    if (Math.abs(offset) <= MAX_NUMBER_OFFSET || number === text)
      texts.push(`${text.slice(0, index)}\n${offset}\n${text.slice(index + number.length)}`);
  }
  return texts.map((one) => `${Math.round(baseline)}\n${one}`);
}
