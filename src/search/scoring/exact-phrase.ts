import { phraseKernel } from "#kernels";
import { entryOf } from "../../base/collections.ts";
import { LENGTHS } from "../../index/fields.ts";
import type { PostingsCursor } from "../../index/postings/cursor.ts";
import { END } from "../../index/postings/format.ts";
import { KernelMemory } from "./kernel-memory.ts";
import { EXTENTS, NEXT_WORD, PLACE, POSITIONS, POSTING, POSTINGS, PROGRESS } from "./phrase-layout.ts";
import type { PhraseMatcher } from "./phrase-scorer.ts";

/** A round has room for so many times the most that one phrase has needed at once. */
const HEADROOM = 4;
const { countPhrase, findPhrase, firstStart } = phraseKernel;
const FREE = phraseKernel.FREE.value;

// All finders take the kernel's memory from the bottom up. A new round starts there again, and voids what they had.
let round = 0;
let roundBytes = 2 ** 18;
const memory = new KernelMemory(phraseKernel.memory, FREE);
/** The addresses of the extents of this round's segments. */
const extentsAt = new Map<Uint8Array, number>();

memory.ints.set(LENGTHS, phraseKernel.LENGTHS.value >> 2);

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
    return countPhrase(this.#handOver(), least, needed);
  }

  find(): number {
    let last = END;
    for (const { cursor } of this.#rarestLast) last = Math.min(last, cursor.lastDocOfBlock);
    return findPhrase(this.#handOver(), last);
  }

  firstEnd(): number {
    return this.count(1, END) > 0 ? firstStart.value + this.#rarestLast.length - 1 : END;
  }

  /** Gives the kernel each word's block and posting. Returns the address of the rarest. */
  #handOver(): number {
    if (memory.top > FREE + roundBytes) startRound();
    const bottom = memory.top;
    let next = 0;
    for (const word of this.#rarestLast) {
      if (this.#round !== round || word.block !== word.cursor.block) loadBlock(word);
      memory.ints[(word.address + NEXT_WORD) >> 2] = next;
      memory.ints[(word.address + POSTING) >> 2] = word.cursor.posting;
      next = word.address;
    }
    this.#round = round;
    roundBytes = Math.max(roundBytes, HEADROOM * (memory.top - bottom));
    return next;
  }
}

function startRound(): void {
  round++;
  memory.top = FREE;
  extentsAt.clear();
}

function loadBlock(word: Word): void {
  const { cursor, place } = word;
  const positions = cursor.blockPositions();
  const extents = entryOf(extentsAt, cursor.list.source.extents(), (codes) => memory.copyIn(codes));
  const address = memory.allocate(POSITIONS + positions.length);
  const { bytes, ints } = memory;
  ints[(address + PLACE) >> 2] = place;
  ints[(address + EXTENTS) >> 2] = extents;
  for (let at = address + PROGRESS; at < address + POSTINGS; at += 4) ints[at >> 2] = 0;
  ints.set(cursor.decoded, (address + POSTINGS) >> 2);
  bytes.set(positions, address + POSITIONS);
  word.block = cursor.block;
  word.address = address;
}
