import { addTo, entryOf } from "../../base/collections.ts";
import type { Line } from "./lines.ts";

/** In font sizes. Double spacing is about 2.4, and no two lines of a paragraph are further apart. */
const LEADING = { usual: 1.2, most: 2.6 };
/** Fewer lines than this do not tell how far apart those of a paragraph are. */
const MIN_LEADING_SAMPLES = 4;
const MIN_HEADING_SCALE = 1.12;
/** In a long document, a size that has more of the text than this is that of more prose. */
const MAX_HEADING_SHARE = 0.15;
const LONG_DOCUMENT = 5000;

function commonest(counts: ReadonlyMap<number, number>): [value: number, count: number] {
  return [...counts].reduce((a, b) => (b[1] > a[1] ? b : a), [0, 0]);
}

/** How a document is set, measured over all its pages. */
export class Typography {
  readonly bodySize: number;
  /** Largest first. */
  readonly #headingSizes: number[];
  readonly #leadings = new Map<number, number>();

  constructor(pages: readonly Line[][]) {
    const lengths = new Map<number, number>();
    const drops = new Map<number, Map<number, number>>();
    let total = 0;
    for (const lines of pages) {
      for (const [i, { text, size, baseline }] of lines.entries()) {
        addTo(lengths, size, text.length);
        total += text.length;
        const drop = lines[i - 1]?.size === size ? lines[i - 1].baseline - baseline : 0;
        if (drop > size / 2 && drop < size * LEADING.most)
          addTo(
            entryOf(drops, size, () => new Map()),
            Math.round(2 * drop) / 2,
          );
      }
    }
    [this.bodySize] = commonest(lengths);
    this.#headingSizes = [...lengths]
      .filter(([size]) => size >= this.bodySize * MIN_HEADING_SCALE)
      .filter(([, length]) => total < LONG_DOCUMENT || length < total * MAX_HEADING_SHARE)
      .map(([size]) => size)
      .sort((a, b) => b - a);
    for (const [size, counts] of drops) {
      const [drop, count] = commonest(counts);
      if (count >= MIN_LEADING_SAMPLES) this.#leadings.set(size, drop);
    }
  }

  /** From one baseline of a paragraph to the next. */
  leadingOf(size: number): number {
    return this.#leadings.get(size) ?? size * LEADING.usual;
  }

  /** 0 for a size that is no heading's. */
  levelOf(size: number): number {
    return this.#headingSizes.indexOf(size) + 1;
  }
}
