import type { Line } from "./lines.ts";
import type { Typography } from "./typography.ts";

export const BULLET = /^[•◦▪■●○‣∙·\uf0b7\uf0a7]\s*/;
const NUMBERED = /^\(?\d{1,2}[.)]\s/;
const SENTENCE_END = /[.!?:。！？]["'”’)\]]?$/;
/** Lines further apart than this many leadings are in two paragraphs. */
const MAX_DROP = 1.17;
/** In font sizes. */
const MIN_INDENT = 0.8;
const LONG_WORD = 8;
const NARROWEST_COLUMN = 12;

/** Groups a page's lines, which stay in the order that they are drawn in: writers draw one column after another. */
export function paragraphsOfPage(lines: readonly Line[], typography: Typography): Line[][] {
  const paragraphs: Line[][] = [];
  for (const [i, line] of lines.entries()) {
    if (i > 0 && runsOn(lines[i - 2], lines[i - 1], line, typography)) paragraphs[paragraphs.length - 1].push(line);
    else paragraphs.push([line]);
  }
  return paragraphs;
}

function runsOn(earlier: Line | undefined, above: Line, line: Line, typography: Typography): boolean {
  const { size, text } = line;
  if (above.level !== line.level || Math.abs(above.size - size) > 0.1 * size || BULLET.test(text)) return false;
  const drop = above.baseline - line.baseline;
  const endsSentence = SENTENCE_END.test(above.text.slice(-2));
  const isMidSentence = !endsSentence && /^\p{Ll}/u.test(text);
  // The top of the next column.
  if (drop <= 0) return isMidSentence && line.left > above.right;
  if (line.level || typography.levelOf(size)) return drop < 1.6 * size;
  if (drop > MAX_DROP * typography.leadingOf(size)) return isMidSentence && above.text.endsWith("-");
  if (isMidSentence) return true;
  const isIndented = line.left - above.left > MIN_INDENT * size;
  const isShort = above.right < Math.max(line.right, earlier?.right ?? 0) - LONG_WORD * size;
  const isItem = above.right - above.left < NARROWEST_COLUMN * size;
  return !isShort && !isItem && !(endsSentence && (isIndented || NUMBERED.test(text)));
}
