// Counting a phrase's occurrences in the document that all its words' cursors are on.
import { IntList } from "../../base/int-list.ts";
import type { PostingsCursor } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";

export interface PhraseFinder {
  /** How many occurrences it has found in this document, and the position at which the first ends. */
  readonly count: number;
  readonly firstEnd: number;
  /** Starts on a new document, and looks for one occurrence. It may give up once it is sure not to find `needed`. */
  findFirst(needed: number): void;
  /** Goes on to the last, on the same terms. */
  findRest(needed: number): void;
}

/** For words at successive positions. The rarest proposes a start, and the others are read only as far as that. */
export class ExactFinder implements PhraseFinder {
  count = 0;
  firstEnd = 0;
  readonly #rarestFirst: readonly PostingsCursor[];
  /** The place of each of those in the phrase. */
  readonly #offsets: readonly number[];
  /** No occurrence that is still to be found starts before this. */
  #start = 0;

  constructor(cursors: readonly PostingsCursor[], rarestFirst: readonly PostingsCursor[]) {
    this.#rarestFirst = rarestFirst;
    this.#offsets = rarestFirst.map((cursor) => cursors.indexOf(cursor));
  }

  findFirst(needed: number): void {
    this.count = this.#start = 0;
    if (this.#findNext(needed)) this.firstEnd = this.#start + this.#offsets.length - 2;
  }

  findRest(needed: number): void {
    while (this.#findNext(needed));
  }

  #findNext(needed: number): boolean {
    const cursors = this.#rarestFirst;
    let start = this.#start;
    for (let i = 0; i < cursors.length; ) {
      const positions = cursors[i].positions();
      const position = positions.seek(start + this.#offsets[i]);
      if (position === END || this.count + 1 + positions.left < needed) return false;
      const own = position - this.#offsets[i];
      i = own === start || i === 0 ? i + 1 : 0;
      start = own;
    }
    this.#start = start + 1;
    this.count++;
    return true;
  }
}

/** For words that may also be parts of one word, and then share a position. */
export class LooseFinder implements PhraseFinder {
  readonly #cursors: readonly PostingsCursor[];
  /** The positions at which the words so far end an occurrence. */
  #ends = new IntList();
  #next = new IntList();

  constructor(cursors: readonly PostingsCursor[]) {
    this.#cursors = cursors;
  }

  get count(): number {
    return this.#ends.length;
  }

  get firstEnd(): number {
    return this.#ends.values[0];
  }

  findFirst(): void {
    this.#ends.length = 0;
    this.#cursors[0].readPositions(this.#ends);
    for (let i = 1; i < this.#cursors.length && this.#ends.length > 0; i++) this.#extend(this.#cursors[i]);
  }

  /** They were all found with the first. */
  findRest(): void {}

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
