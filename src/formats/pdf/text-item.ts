/** The fields that are used of pdf.js's `TextItem`. */
export interface TextItem {
  str: string;
  dir: string;
  transform: number[];
  width: number;
}

/** Coordinates are in points, relative to the direction of the text, so rotated pages need no special case. */
export interface Position {
  left: number;
  /** Decreases down the page. */
  baseline: number;
  /** The font size, rounded to half a point. */
  size: number;
}

/** How far a superscript may be from the baseline, relative to the larger and to the smaller font size. */
const MAX_RISE = { larger: 0.6, smaller: 0.9 };
/** The least gap between two words, in font sizes. */
export const WORD_GAP = 0.25;

export function isBlank({ str }: TextItem): boolean {
  return str.trim() === "";
}

export function positionOf({ transform: [a, b, c, d, x, y], dir }: TextItem): Position {
  const scale = Math.hypot(a, b) || 1;
  return {
    left: (x * a + y * b) / scale,
    // In vertical writing a line is a column, and the next lies to its left.
    baseline: dir === "ttb" ? x : (y * a - x * b) / scale,
    size: Math.round(2 * Math.hypot(c, d)) / 2,
  };
}

export function shareLine(a: Position, b: Position): boolean {
  const rise = Math.abs(a.baseline - b.baseline);
  return rise <= MAX_RISE.larger * Math.max(a.size, b.size) && rise <= MAX_RISE.smaller * Math.min(a.size, b.size);
}

/** One item with the text `str`, where `items` are drawn. If they take several lines, it covers the first. */
export function replacementOf(items: readonly TextItem[], str: string, dir: string): TextItem {
  const first = positionOf(items[0]);
  let [{ transform }] = items;
  let [left, right] = [first.left, first.left];
  for (const item of items) {
    const position = positionOf(item);
    if (!shareLine(first, position)) continue;
    if (position.left < left) [left, transform] = [position.left, item.transform];
    right = Math.max(right, position.left + item.width);
  }
  return { str, dir, transform, width: right - left };
}
