// Shaped scripts such as Devanagari and Thai draw glyphs that are in no order of letters. A writer then marks the span
// with the text that it stands for (ISO 32000-1, 14.9.4).
import { isBlank, replacementOf, type TextItem } from "./text-item.ts";

/** The start or end of a span. `actualText` is added by `scripts/patch-pdfjs.js`. */
interface MarkedContent {
  type: string;
  actualText?: string;
}

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;
const VISIBLE = /[^\s\p{Cc}]/u;

export function withActualText(content: readonly (TextItem | MarkedContent)[]): TextItem[] {
  const items: TextItem[] = [];
  let depth = 0;
  let span: { text: string; depth: number; start: number } | undefined;
  for (const entry of content) {
    if ("str" in entry) items.push(entry);
    else if (entry.type !== "endMarkedContent") {
      depth++;
      const { actualText: text = "" } = entry;
      // A hyphen at a line's end often stands for nothing. It is kept, since the two lines are joined by it.
      if (!span && VISIBLE.test(text)) span = { text, depth, start: items.length };
    } else {
      if (span?.depth === depth) {
        replaceTail(items, span.start, span.text);
        span = undefined;
      }
      depth--;
    }
  }
  return items;
}

function replaceTail(items: TextItem[], start: number, text: string): void {
  // pdf.js puts the space before a span inside it, as an item or at the start of one.
  const blanks = items.slice(start).findIndex((item) => !isBlank(item));
  if (blanks < 0) return;
  const drawn = items.splice(start + blanks).filter((item) => !isBlank(item));
  if (drawn[0].str.startsWith(" ")) items.push({ ...drawn[0], str: " " });
  items.push(replacementOf(drawn, text, RIGHT_TO_LEFT.test(text) ? "rtl" : drawn[0].dir));
}
