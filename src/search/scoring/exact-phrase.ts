import { phraseKernel } from "#kernels";
import type { PostingsCursor } from "../../index/postings/cursor.ts";
import { END } from "../../index/postings/format.ts";
import { NEXT_WORD, PLACE, POSITIONS, POSTING, POSTINGS, PROGRESS, READ_AHEAD } from "./phrase-layout.ts";
import type { PhraseMatcher } from "./phrase-scorer.ts";

const PAGE_BYTES = 2 ** 16;
/** A round has room for so many times the most that one phrase has needed at once. */
const HEADROOM = 4;
const { memory, countPhrase, firstStart } = phraseKernel;
const FREE = phraseKernel.FREE.value;

// All finders take the kernel's memory from the bottom up. A new round starts there again, and voids what they had.
let round = 0;
let roundBytes = 2 ** 18;
let top = FREE;
let bytes = new Uint8Array(memory.buffer);
let fields = new Int32Array(memory.buffer);

interface Word {
  readonly cursor: PostingsCursor;
  readonly place: number;
  /** The block of its postings that the kernel has, and where. */
  block: number;
  address: number;
}

/** For words at successive positions. The kernel is handed each word's positions a block at a time. */
export class ExactPhraseMatcher implements PhraseMatcher {
  readonly #rarestLast: readonly Word[];
  #round = -1;

  constructor(cursors: readonly PostingsCursor[]) {
    this.#rarestLast = cursors
      .map((cursor, place) => ({ cursor, place, block: -1, address: 0 }))
      .sort((a, b) => b.cursor.list.docFrequency - a.cursor.list.docFrequency);
  }

  count(least: number, needed: number): number {
    if (top > FREE + roundBytes) [round, top] = [round + 1, FREE];
    const bottom = top;
    let next = 0;
    for (const word of this.#rarestLast) {
      if (this.#round !== round || word.block !== word.cursor.block) loadBlock(word);
      fields[(word.address + NEXT_WORD) >> 2] = next;
      fields[(word.address + POSTING) >> 2] = word.cursor.posting;
      next = word.address;
    }
    this.#round = round;
    roundBytes = Math.max(roundBytes, HEADROOM * (top - bottom));
    return countPhrase(next, least, needed);
  }

  firstEnd(): number {
    return this.count(1, END) > 0 ? firstStart.value + this.#rarestLast.length - 1 : END;
  }
}

function loadBlock(word: Word): void {
  const { cursor, place } = word;
  const positions = cursor.blockPositions();
  const address = allocate(POSITIONS + positions.length + READ_AHEAD);
  fields[(address + PLACE) >> 2] = place;
  bytes.fill(0, address + PROGRESS, address + POSTINGS);
  cursor.writeCountsAndWidths(fields, (address + POSTINGS) >> 2);
  bytes.set(positions, address + POSITIONS);
  word.block = cursor.block;
  word.address = address;
}

function allocate(size: number): number {
  const address = top;
  top += (size + 7) & ~7;
  if (top > bytes.length) {
    memory.grow(Math.ceil((top - bytes.length) / PAGE_BYTES));
    [bytes, fields] = [new Uint8Array(memory.buffer), new Int32Array(memory.buffer)];
  }
  return address;
}
