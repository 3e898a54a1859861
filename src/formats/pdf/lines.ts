// A PDF only records where each piece of text is drawn. This groups the pieces into lines.
import { oneLine } from "../../document/plain-text.ts";
import { asSuperscript, resolveSuperscripts } from "../superscripts.ts";
import { ACCENT, joinOverprinted } from "./overprint.ts";
import { isBlank, type Position, positionOf, shareLine, type TextItem, WORD_GAP } from "./text-item.ts";

export interface Line extends Position {
  text: string;
  right: number;
  /** The heading level, if a bookmark matches this line. */
  level?: number;
}

/** A superscript's greatest size and least rise, relative to the size of the text beside it. */
const SUPERSCRIPT = { size: 0.9, rise: 0.15 };
/** A copy that is drawn within this many font sizes of its original makes it bold, or is its shadow. */
const MAX_COPY_OFFSET = 0.12;
const STARTS_WITH_ACCENT = new RegExp(`^${ACCENT}`);

export function linesOf(items: readonly TextItem[]): Line[] {
  const lines: Line[] = [];
  const lastDrawn = new Map<string, Position>();
  let longestItem = 0;
  for (const item of items) {
    const { str, dir, width } = item;
    let line = lines.at(-1);
    if (isBlank(item)) {
      if (line && str !== "") line.text += " ";
      continue;
    }
    const position = positionOf(item);
    const { left, baseline, size } = position;
    const original = lastDrawn.get(str);
    if (
      original &&
      width > 0 &&
      dir !== "ttb" &&
      Math.hypot(left - original.left, baseline - original.baseline) < MAX_COPY_OFFSET * size
    )
      continue;
    lastDrawn.set(str, position);
    if (!line || !shareLine(line, position)) {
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
