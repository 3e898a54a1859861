import { BlockList } from "../../document/block-list.ts";
import type { Block } from "../../document/document.ts";
import { LineJoiner } from "./line-joiner.ts";
import type { Line } from "./lines.ts";
import { BULLET, paragraphsOfPage } from "./paragraphs.ts";
import { withoutRunningLines } from "./running-lines.ts";
import { Typography } from "./typography.ts";

const MAX_HEADING_LENGTH = 200;

/** The blocks of all pages, and as a title whatever stands out most on the first that has text. */
export function pdfBlocks(allLines: readonly Line[][], hasOutline: boolean): { blocks: Block[]; title: string } {
  const typography = new Typography(allLines);
  const pages = withoutRunningLines(allLines, typography);
  const joiner = new LineJoiner(pages);
  const list = new BlockList();
  const firstPage = pages.findIndex((lines) => lines.length > 0);
  let title = { text: "", size: 0 };
  let outlineLevel = 0;
  for (const [i, lines] of pages.entries()) {
    joiner.mendAcrossPages(lines.at(-1), pages[i + 1]?.[0]);
    for (const paragraph of paragraphsOfPage(lines, typography)) {
      const [{ size, level: marked }] = paragraph;
      const text = joiner.join(paragraph.map((line) => line.text));
      const standsOut = typography.levelOf(size) > 0 && readsLikeHeading(text);
      if (i === firstPage && standsOut && size > title.size) title = { text, size };
      outlineLevel = marked ?? outlineLevel;
      // What an outline leaves out is a lesser heading than what it names.
      const level = marked ?? (!standsOut ? 0 : hasOutline ? outlineLevel + 1 : typography.levelOf(size));
      const item = BULLET.test(text) ? { depth: 1, numbered: false, continued: false } : undefined;
      list.add(text.replace(BULLET, ""), { level, item, page: i + 1 });
    }
  }
  return { blocks: list.blocks, title: title.text };
}

function readsLikeHeading(text: string): boolean {
  return text.length <= MAX_HEADING_LENGTH && /\p{L}{2}/u.test(text) && !/[.,;]$/.test(text) && !BULLET.test(text);
}
