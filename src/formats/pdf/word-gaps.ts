// pdf.js takes any gap of a tenth of the font size for a space. That splits letter-spaced headings, and words in which
// an accent is centred over a wide letter. The page's drawing operators tell which of those spaces are real.

import { ACCENT } from "./overprint.ts";
import type { TextItem } from "./text-item.ts";

/** A glyph, or a move to the left in thousandths of the font size. */
export type GlyphRun = readonly ({ unicode: string } | number)[];

const DOUBTFUL = new RegExp(`(?:^| )(?:\\p{L} ){2}\\p{L}(?: |$)|\\p{L} ${ACCENT}$`, "u");
/** In thousandths of the font size: the widest letter spacing, and by how much a gap between words exceeds it. */
const MAX_TRACKING = 300;
const MIN_WORD_GAP = 170;
/** pdf.js leaves out some glyphs, such as those outside the page. */
const MAX_SKIPPED_LETTERS = 2000;

export function hasDoubtfulSpaces({ str }: TextItem): boolean {
  return DOUBTFUL.test(str);
}

/** Removes from doubtful items the spaces that lie inside a word of `runs`. */
export function removeFalseSpaces(items: readonly TextItem[], runs: readonly GlyphRun[]): void {
  const { letters, wordStarts } = wordsOf(runs);
  let from = 0;
  for (const item of items) {
    const own = item.str.replaceAll(" ", "");
    const start = letters.slice(from, from + own.length + MAX_SKIPPED_LETTERS).indexOf(own);
    if (start < 0) continue;
    let at = from + start;
    from = at + own.length;
    if (!hasDoubtfulSpaces(item)) continue;
    item.str = item.str.replace(/([^ ]+)( *)/g, (_, piece: string, space: string) => {
      at += piece.length;
      return wordStarts.has(at) || at === from ? piece + space : piece;
    });
  }
}

function wordsOf(runs: readonly GlyphRun[]): { letters: string; wordStarts: Set<number> } {
  let letters = "";
  const wordStarts = new Set<number>();
  for (const [i, run] of runs.entries()) {
    // Some writers place each glyph by itself, spaces too.
    if (run.length > 1 || runs[i - 1]?.length > 1) wordStarts.add(letters.length);
    const tracking = trackingOf(run);
    for (const glyph of run) {
      const isGap = typeof glyph === "number" ? -glyph > tracking + MIN_WORD_GAP : glyph.unicode.trim() === "";
      if (isGap) wordStarts.add(letters.length);
      else if (typeof glyph !== "number")
        letters += glyph.unicode.replace(/[ﬀ-ﬆ]/g, (ligature) => ligature.normalize("NFKC"));
    }
  }
  return { letters, wordStarts };
}

/** The median gap between the glyphs of a run, if most have one. */
function trackingOf(run: GlyphRun): number {
  const gaps = run.flatMap((glyph) => (typeof glyph === "number" && glyph < 0 ? [-glyph] : [])).sort((a, b) => a - b);
  const median = gaps[gaps.length >> 1];
  return gaps.length > 0.4 * run.length && median <= MAX_TRACKING ? median : 0;
}
