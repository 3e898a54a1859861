// A PDF only records where each piece of text is drawn. This groups the pieces into lines.
import { oneLine } from "../../document/plain-text.ts";
import { asSuperscript, resolveSuperscripts } from "../superscripts.ts";
import { ACCENT, joinOverprinted } from "./overprint.ts";

/** The fields that are used of pdf.js's `TextItem`. */
export interface TextItem {
  str: string;
  dir: string;
  transform: number[];
  width: number;
}

/** Coordinates are in points, relative to the direction of the text, so rotated pages need no special case. */
export interface Line {
  text: string;
  left: number;
  right: number;
  /** Decreases down the page. */
  baseline: number;
  /** The font size, rounded to half a point. */
  size: number;
  /** The heading level, if a bookmark matches this line. */
  level?: number;
}

/** How far a superscript may be from the baseline, relative to the larger and to the smaller font size. */
const MAX_RISE = { larger: 0.6, smaller: 0.9 };
/** The least gap between two words, in font sizes. */
const WORD_GAP = 0.25;
/** A superscript's greatest size and least rise, relative to the size of the text beside it. */
const SUPERSCRIPT = { size: 0.9, rise: 0.15 };
/** A copy that is drawn within this many font sizes of its original makes it bold, or is its shadow. */
const MAX_COPY_OFFSET = 0.12;
const STARTS_WITH_ACCENT = new RegExp(`^${ACCENT}`);

type Position = Pick<Line, "left" | "baseline" | "size">;

export function linesOf(items: readonly TextItem[]): Line[] {
  const lines: Line[] = [];
  const lastDrawn = new Map<string, Position>();
  let longestItem = 0;
  for (const { str, dir, transform, width } of items) {
    let line = lines.at(-1);
    if (str.trim() === "") {
      if (line && str !== "") line.text += " ";
      continue;
    }
    const [a, b, c, d, x, y] = transform;
    const scale = Math.hypot(a, b) || 1;
    const left = (x * a + y * b) / scale;
    // In vertical writing a line is a column, and the next lies to its left.
    const baseline = dir === "ttb" ? x : (y * a - x * b) / scale;
    const size = Math.round(2 * Math.hypot(c, d)) / 2;
    const position = { left, baseline, size };
    const original = lastDrawn.get(str);
    if (
      original &&
      width > 0 &&
      dir !== "ttb" &&
      Math.hypot(left - original.left, baseline - original.baseline) < MAX_COPY_OFFSET * size
    )
      continue;
    lastDrawn.set(str, position);
    if (!line || !isOnLine(line, baseline, size)) {
      line = { text: "", left, right: left, baseline, size };
      lines.push(line);
      longestItem = 0;
    } else if (dir !== "ttb" && (left - line.right > WORD_GAP * size || left + width < line.left)) line.text += " ";
    else if (STARTS_WITH_ACCENT.test(str) && left - line.right < 0.8 * WORD_GAP * size) line.text = line.text.trimEnd();
    if (isRaised(line, position)) line.text = asSuperscript(line.text);
    if (isRaised(position, line)) line.text += asSuperscript(str);
    else line.text = joinOverprinted(line.text, str, dir === "ltr" ? (line.right - left) / size : 0);
    line.left = Math.min(line.left, left);
    line.right = Math.max(line.right, left + width);
    if (isRaised(line, position) || (str.length > longestItem && !isRaised(position, line))) {
      longestItem = str.length;
      line.size = size;
      line.baseline = baseline;
    }
  }
  // The dot leaders of a table of contents would fill its snippets.
  for (const line of lines) line.text = oneLine(resolveSuperscripts(line.text).replace(/(?:\. ?){5,200}/g, " "));
  return lines.filter(({ text }) => text !== "");
}

function isRaised(text: Position, beside: Position): boolean {
  return text.size < SUPERSCRIPT.size * beside.size && text.baseline - beside.baseline > SUPERSCRIPT.rise * beside.size;
}

function isOnLine(line: Line, baseline: number, size: number): boolean {
  const rise = Math.abs(baseline - line.baseline);
  return rise <= MAX_RISE.larger * Math.max(size, line.size) && rise <= MAX_RISE.smaller * Math.min(size, line.size);
}
