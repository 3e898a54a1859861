import { addTo, entryOf } from "../../base/collections.ts";
import type { Line } from "./lines.ts";

/** The distance between baselines, in font sizes. Double spacing is about 2.4. */
const LEADING = { usual: 1.2, most: 2.6 };
/** With fewer samples, a font size's leading is not measured but assumed. */
const MIN_LEADING_SAMPLES = 4;
const MIN_HEADING_SCALE = 1.12;
/** In a long document, a font size with a larger share of the text is body text and not a heading size. */
const MAX_HEADING_SHARE = 0.15;
const LONG_DOCUMENT = 5000;

function mostFrequent(counts: ReadonlyMap<number, number>): [value: number, count: number] {
  return [...counts].reduce((a, b) => (b[1] > a[1] ? b : a), [0, 0]);
}

/** The body size, heading sizes and line spacing of a PDF, measured over all its pages. */
export class FontStatistics {
  readonly bodySize: number;
  /** Largest first. */
  readonly #headingSizes: number[];
  readonly #leadings = new Map<number, number>();

  constructor(pages: readonly Line[][]) {
    const lengths = new Map<number, number>();
    const distances = new Map<number, Map<number, number>>();
    let total = 0;
    for (const lines of pages) {
      for (const [i, { text, size, baseline }] of lines.entries()) {
        addTo(lengths, size, text.length);
        total += text.length;
        const distance = lines[i - 1]?.size === size ? lines[i - 1].baseline - baseline : 0;
        if (distance > size / 2 && distance < size * LEADING.most)
          addTo(
            entryOf(distances, size, () => new Map()),
            Math.round(2 * distance) / 2,
          );
      }
    }
    [this.bodySize] = mostFrequent(lengths);
    this.#headingSizes = [...lengths]
      .filter(([size]) => size >= this.bodySize * MIN_HEADING_SCALE)
      .filter(([, length]) => total < LONG_DOCUMENT || length < total * MAX_HEADING_SHARE)
      .map(([size]) => size)
      .sort((a, b) => b - a);
    for (const [size, counts] of distances) {
      const [distance, count] = mostFrequent(counts);
      if (count >= MIN_LEADING_SAMPLES) this.#leadings.set(size, distance);
    }
  }

  /** The distance between consecutive baselines of a paragraph in this font size. */
  leadingOf(size: number): number {
    return this.#leadings.get(size) ?? size * LEADING.usual;
  }

  /** The heading level of a font size, or 0 if it is not a heading size. */
  levelOf(size: number): number {
    return this.#headingSizes.indexOf(size) + 1;
  }
}
