import { IntList } from "../../base/int-list.ts";
import type { PostingsCursor } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";
import type { PhraseFinder } from "./phrase-finder.ts";

/** For words that may also be parts of one word, and then share a position. */
export class LooseFinder implements PhraseFinder {
  readonly #cursors: readonly PostingsCursor[];
  /** The positions at which the words so far end an occurrence. */
  #ends = new IntList();
  #next = new IntList();
  /** The document that those are of. */
  #doc = -1;

  constructor(cursors: readonly PostingsCursor[]) {
    this.#cursors = cursors;
  }

  count(): number {
    const [first] = this.#cursors;
    if (first.doc === this.#doc) return this.#ends.length;
    this.#doc = first.doc;
    this.#ends.length = 0;
    first.readPositions(this.#ends);
    for (let i = 1; i < this.#cursors.length && this.#ends.length > 0; i++) this.#extend(this.#cursors[i]);
    return this.#ends.length;
  }

  firstEnd(): number {
    return this.count() > 0 ? this.#ends.values[0] : END;
  }

  #extend(cursor: PostingsCursor): void {
    const previous = this.#ends;
    const next = this.#next;
    next.length = 0;
    cursor.readPositions(next);
    const ends = previous.values;
    const positions = next.values;
    let kept = 0;
    for (let i = 0, j = 0; i < next.length && j < previous.length; ) {
      const step = positions[i] - ends[j];
      if (step > 1) j++;
      else if (step < 0) i++;
      // A word that has one part twice, as "toToken" has, still ends one occurrence.
      else if (kept > 0 && positions[kept - 1] === positions[i]) i++;
      else positions[kept++] = positions[i++];
    }
    next.length = kept;
    this.#ends = next;
    this.#next = previous;
  }
}
