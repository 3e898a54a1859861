import { BlockListBuilder, type SheetCell } from "../block-list.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { decodeText } from "./decode.ts";

/**
 * Reads RFC 4180 with any common delimiter. CSV libraries fail or swallow the following rows at an unclosed quote; here
 * it costs nothing but that cell's quoting.
 */
export function readCsv(file: DocumentFile): ReaderResult {
  const text = decodeText(file);
  const declared = /^sep=([,;|\t])\n/.exec(text);
  // Excel splits text that is named as a workbook at its tabs.
  const hasTabs = file.type === "tsv" || (file.type === "xls" && /^.*\t/.test(text));
  const separator = declared?.[1] ?? (hasTabs ? "\t" : sniffSeparator(text));
  const list = new BlockListBuilder();
  let cells: SheetCell[] = [];
  for (let at = declared?.[0].length ?? 0, row = 0, column = 0; at <= text.length; ) {
    const quotedEnd = endOfQuoted(text, at, separator);
    let end = quotedEnd ?? at;
    while (end < text.length && text[end] !== separator && text[end] !== "\n") end++;
    if (end > at)
      cells.push([column, quotedEnd ? text.slice(at + 1, end - 1).replaceAll('""', '"') : text.slice(at, end)]);
    column++;
    if (text[end] !== separator) {
      list.addRow(0, row++, cells);
      cells = [];
      column = 0;
    }
    at = end + 1;
  }
  return { blocks: list.blocks };
}

function sniffSeparator(text: string): string {
  const [header] = text
    .slice(0, 10_000)
    .replace(/"[^"]*"/g, "")
    .trimStart()
    .split("\n", 1);
  return [",", ";", "\t", "|"].reduce((a, b) => (header.split(b).length > header.split(a).length ? b : a));
}

/**
 * The end of the quoted cell at `start`. Undefined if the cell is unquoted, or no delimiter follows its closing quote.
 */
function endOfQuoted(text: string, start: number, separator: string): number | undefined {
  if (text[start] !== '"') return undefined;
  let quote = text.indexOf('"', start + 1);
  while (quote >= 0 && text[quote + 1] === '"') quote = text.indexOf('"', quote + 2);
  const next = text[quote + 1] ?? "\n";
  return quote >= 0 && (next === separator || next === "\n") ? quote + 1 : undefined;
}
