// Counts a phrase in one document. src/index/postings/positions.ts has the code that positions are in.
import { END } from "../../src/index/postings/format";
import { NEXT_WORD, PLACE, POSITIONS, POSTING, POSTINGS, PROGRESS } from "../../src/search/scoring/phrase-layout";

/** How many of a word's postings have been passed over, and the bit at which the next starts. */
const PASSED = PROGRESS;
const START = PROGRESS + 4;
/** The position that it is on, how many follow, and the bits at which the next gap's two halves start. */
const POSITION = PROGRESS + 8;
const LEFT = PROGRESS + 12;
const LOW = PROGRESS + 16;
const HIGH = PROGRESS + 20;
const WIDTH = PROGRESS + 24;

const UNOPENED = -1;
const CHUNK_BITS = 56;

/** The caller has the memory from here on. */
export const FREE = memory.data(16, 16);
/** Where the first occurrence of the last count starts. */
export let firstStart = 0;

/**
 * The first word proposes a start, and the others are read only as far as that. Once it has found `least` occurrences, it
 * gives up if it is sure not to find `needed`.
 */
export function countPhrase(first: usize, least: i32, needed: i32): i32 {
  for (let word = first; word !== 0; word = load<usize>(word, NEXT_WORD)) store<i32>(word, UNOPENED, POSITION);
  let count = 0;
  for (let word = first, start = 0; ; ) {
    const place = load<i32>(word, PLACE);
    const position = seek(word, start + place);
    if (position === END || (count >= least && count + 1 + load<i32>(word, LEFT) < needed)) break;
    word = position - place === start || word === first ? load<usize>(word, NEXT_WORD) : first;
    start = position - place;
    if (word !== 0) continue;
    if (count++ === 0) firstStart = start;
    start++;
    word = first;
  }
  return count;
}

/** Moves to the first position at or after `target`, and never back. */
function seek(word: usize, target: i32): i32 {
  let position = load<i32>(word, POSITION);
  if (position >= target) return position;
  if (position === UNOPENED) {
    open(word);
    position = 0;
  }
  const width = load<i32>(word, WIDTH);
  const mask = (1 << width) - 1;
  let left = load<i32>(word, LEFT);
  let low = load<u32>(word, LOW);
  let high = load<u32>(word, HIGH);
  let chunkStart = high;
  let chunk = chunkAt(word, chunkStart);
  do {
    if (left-- === 0) return END;
    while (chunk === 0) {
      chunkStart += CHUNK_BITS;
      chunk = chunkAt(word, chunkStart);
    }
    const one = chunkStart + <u32>ctz(chunk);
    chunk &= chunk - 1;
    position += ((one - high) << width) | ((load<u32>(word + (low >> 3), POSITIONS) >> (low & 7)) & mask);
    high = one + 1;
    low += width;
  } while (position < target);
  store<i32>(word, position, POSITION);
  store<i32>(word, left, LEFT);
  store<u32>(word, low, LOW);
  store<u32>(word, high, HIGH);
  return position;
}

/** Passes over the postings before that of the document in hand. */
function open(word: usize): void {
  const own = word + 8 * load<u32>(word, POSTING);
  let bit = load<u32>(word, START);
  for (let posting = word + 8 * load<u32>(word, PASSED); posting < own; posting += 8) {
    const count = load<u32>(posting, POSTINGS);
    bit = afterOnes(word, bit + count * load<u32>(posting, POSTINGS + 4), count);
  }
  store<u32>(word, load<u32>(word, POSTING), PASSED);
  store<u32>(word, bit, START);
  const count = load<u32>(own, POSTINGS);
  const width = load<u32>(own, POSTINGS + 4);
  store<u32>(word, count, LEFT);
  store<u32>(word, width, WIDTH);
  store<u32>(word, bit, LOW);
  store<u32>(word, bit + count * width, HIGH);
}

/** The bit after `count` more 1 bits. */
function afterOnes(word: usize, start: u32, count: u32): u32 {
  let bit = start;
  let left = count;
  let chunk = chunkAt(word, bit);
  while (<u32>popcnt(chunk) < left) {
    left -= <u32>popcnt(chunk);
    bit += CHUNK_BITS;
    chunk = chunkAt(word, bit);
  }
  for (; left > 1; left--) chunk &= chunk - 1;
  return bit + <u32>ctz(chunk) + 1;
}

function chunkAt(word: usize, bit: u32): u64 {
  return (load<u64>(word + (bit >> 3), POSITIONS) >> (bit & 7)) & (((<u64>1) << CHUNK_BITS) - 1);
}
