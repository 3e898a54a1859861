import type { Block } from "../../document/document.ts";
import { BlockListBuilder } from "../block-list.ts";
import { FontStatistics } from "./font-statistics.ts";
import { withoutHeadersAndFooters } from "./headers-and-footers.ts";
import { PdfLineJoiner } from "./line-joiner.ts";
import type { Line } from "./lines.ts";

const BULLET = /^[•◦▪■●○‣∙·\uf0b7\uf0a7]\s*/;
const NUMBERED = /^\(?\d{1,2}[.)]\s/;
const SENTENCE_END = /[.!?:。！？]["'”’)\]]?$/;
/** Lines further apart than this many leadings are in two paragraphs. */
const MAX_LINE_DISTANCE = 1.17;
/** In font sizes. */
const MIN_INDENT = 0.8;
const LONG_WORD = 8;
const NARROWEST_COLUMN = 12;
const MAX_HEADING_LENGTH = 200;

/** Groups a page's lines into paragraphs. Drawing order is kept, because PDF writers draw column by column. */
function paragraphsOfPage(lines: readonly Line[], fonts: FontStatistics): Line[][] {
  const paragraphs: Line[][] = [];
  for (const [i, line] of lines.entries()) {
    if (i > 0 && continuesParagraph(lines[i - 2], lines[i - 1], line, fonts))
      paragraphs[paragraphs.length - 1].push(line);
    else paragraphs.push([line]);
  }
  return paragraphs;
}

function continuesParagraph(earlier: Line | undefined, above: Line, line: Line, fonts: FontStatistics): boolean {
  const { size, text } = line;
  if (above.level !== line.level || Math.abs(above.size - size) > 0.1 * size || BULLET.test(text)) return false;
  const distance = above.baseline - line.baseline;
  const endsSentence = SENTENCE_END.test(above.text.slice(-2));
  const isMidSentence = !endsSentence && /^\p{Ll}/u.test(text);
  // The line is at the top of the next column.
  if (distance <= 0) return isMidSentence && line.left > above.right;
  if (line.level || fonts.levelOf(size)) return distance < 1.6 * size;
  if (distance > MAX_LINE_DISTANCE * fonts.leadingOf(size)) return isMidSentence && above.text.endsWith("-");
  if (isMidSentence) return true;
  const isIndented = line.left - above.left > MIN_INDENT * size;
  const isShort = above.right < Math.max(line.right, earlier?.right ?? 0) - LONG_WORD * size;
  const isItem = above.right - above.left < NARROWEST_COLUMN * size;
  return !isShort && !isItem && !(endsSentence && (isIndented || NUMBERED.test(text)));
}

/** Converts each page's lines and annotations to blocks. The title is the largest heading on the first page with text. */
export function pdfBlocks(
  allLines: readonly Line[][],
  annotations: readonly string[][],
  hasOutline: boolean,
): { blocks: Block[]; title: string } {
  const fonts = new FontStatistics(allLines);
  const pages = withoutHeadersAndFooters(allLines, fonts);
  const joiner = new PdfLineJoiner(pages);
  const list = new BlockListBuilder();
  const firstPage = pages.findIndex((lines) => lines.length > 0);
  let title = { text: "", size: 0 };
  let outlineLevel = 0;
  for (const [i, lines] of pages.entries()) {
    joiner.joinAcrossPages(lines.at(-1), pages[i + 1]?.[0]);
    for (const paragraph of paragraphsOfPage(lines, fonts)) {
      const [{ size, level: marked }] = paragraph;
      const text = joiner.join(paragraph.map((line) => line.text));
      const looksLikeHeading = fonts.levelOf(size) > 0 && readsLikeHeading(text);
      if (i === firstPage && looksLikeHeading && size > title.size) title = { text, size };
      outlineLevel = marked ?? outlineLevel;
      // A heading that the outline omits ranks below the last one that it lists.
      const level = marked ?? (!looksLikeHeading ? 0 : hasOutline ? outlineLevel + 1 : fonts.levelOf(size));
      const item = BULLET.test(text) ? { depth: 1, numbered: false, continued: false } : undefined;
      list.add(text.replace(BULLET, ""), { level, item, page: i + 1 });
    }
    for (const text of annotations[i]) list.add(text, { page: i + 1 });
  }
  return { blocks: list.blocks, title: title.text };
}

function readsLikeHeading(text: string): boolean {
  return text.length <= MAX_HEADING_LENGTH && /\p{L}{2}/u.test(text) && !/[.,;]$/.test(text) && !BULLET.test(text);
}
