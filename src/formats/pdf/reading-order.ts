// Arabic and Hebrew are mostly drawn from left to right. pdf.js turns the letters of each item round, but not the items.
import { sumOf } from "../../base/collections.ts";
import { isBlank, positionOf, replacementOf, shareLine, type TextItem, WORD_GAP } from "./text-item.ts";

type Piece = Pick<TextItem, "str" | "dir">;

// These match a string with one bidirectional class for each piece.
const WHOLE = /.+/g;
const RIGHT_TO_LEFT_RUN = /R(?:[^L]*R)?/g;
const LEFT_TO_RIGHT_RUN = /[LN](?:[^R]*[LN])?/g;

export function inReadingOrder(items: readonly TextItem[]): readonly TextItem[] {
  if (!items.some(isRightToLeft)) return items;
  return runsOf(items).flatMap((run) => {
    const drawn = run.filter((item) => !isBlank(item));
    if (drawn.length < 2 || !drawn.some(isRightToLeft)) return run;
    return replacementOf(drawn, reordered(piecesOf(run)), "rtl");
  });
}

function isRightToLeft({ dir }: Piece): boolean {
  return dir === "rtl";
}

/** Splits the items wherever drawing stops moving rightwards along a line. */
function runsOf(items: readonly TextItem[]): TextItem[][] {
  const runs: TextItem[][] = [[]];
  let last: TextItem | undefined;
  for (const item of items) {
    // A vowel mark has no width, and stays with its letter.
    if (!isBlank(item) && item.width > 0) {
      if (last && !follows(item, last)) runs.push([]);
      last = item;
    }
    runs[runs.length - 1].push(item);
  }
  return runs;
}

function follows(item: TextItem, last: TextItem): boolean {
  const [position, before] = [positionOf(item), positionOf(last)];
  return shareLine(before, position) && position.left > before.left + last.width / 2;
}

/** The items, with a space in each gap between words. */
function piecesOf(run: readonly TextItem[]): Piece[] {
  let right = Number.POSITIVE_INFINITY;
  return run.flatMap((item) => {
    if (isBlank(item) || item.width === 0) return item;
    const { left, size } = positionOf(item);
    const isApart = left - right > WORD_GAP * size;
    right = left + item.width;
    return isApart ? [{ str: " ", dir: "ltr" }, item] : item;
  });
}

function reordered(pieces: readonly Piece[]): string {
  const classes = pieces.map(classOf).join("");
  const texts = pieces.map(({ str }) => str);
  const reverse = (start: number, length: number): void => {
    for (let [i, j] = [start, start + length - 1]; i < j; i++, j--) [texts[i], texts[j]] = [texts[j], texts[i]];
  };
  const lengthIn = (name: string): number => sumOf(texts.keys(), (i) => (classes[i] === name ? texts[i].length : 0));
  for (const { 0: run, index } of classes.matchAll(lengthIn("R") >= lengthIn("L") ? WHOLE : RIGHT_TO_LEFT_RUN)) {
    // Numbers and Latin words are reversed twice, and so keep their order.
    for (const inner of run.matchAll(LEFT_TO_RIGHT_RUN)) reverse(index + inner.index, inner[0].length);
    reverse(index, run.length);
  }
  return texts.join("");
}

/** Right to left, left to right, a number, or neutral. */
function classOf(piece: Piece): "R" | "L" | "N" | " " {
  if (/\p{L}/u.test(piece.str)) return isRightToLeft(piece) ? "R" : "L";
  return /\p{N}/u.test(piece.str) ? "N" : " ";
}
