// Counts a phrase in one document. src/index/postings/positions.ts has the code that positions are in.
import { END } from "../../src/index/postings/format";
import {
  EXTENTS,
  NEXT_WORD,
  PLACE,
  POSITIONS,
  POSTING,
  POSTINGS,
  PROGRESS,
} from "../../src/search/scoring/phrase-layout";

import { CHUNK_BITS, chunkAt, gapWidth, skipPositions } from "../index/positions";
import { COUNTS } from "../index/unpack";

/** How many of a word's postings have been passed over, and the bit at which the next starts. */
const PASSED = PROGRESS;
const START = PROGRESS + 4;
/** The position that it is on, how many follow, and the bits at which the next gap's two halves start. */
const POSITION = PROGRESS + 8;
const LEFT = PROGRESS + 12;
const LOW = PROGRESS + 16;
const HIGH = PROGRESS + 20;
/** How many bits a gap's first half has, and a mask of as many. */
const WIDTH = PROGRESS + 24;
const MASK = PROGRESS + 28;

const UNOPENED = -1;
/** A shorter way is quicker to walk. */
const MIN_LEAP_BITS = 32;

/** By width, a uint64 with the lowest bit of each number that fits in a chunk. */
const FIELD_STARTS = memory.data(8 * 32, 8);
for (let width = 1; width < 32; width++)
  for (let bit = 0; bit + width <= CHUNK_BITS; bit += width)
    store<u64>(8 * width, load<u64>(8 * width, FIELD_STARTS) | ((<u64>1) << bit), FIELD_STARTS);

/** The caller puts here the length that each code stands for, as int32. */
export const LENGTHS = memory.data(4 * 256, 16);
/** The caller has the memory from here on. */
export const FREE = __heap_base;
/** Where the first occurrence of the last count starts. */
export let firstStart = 0;

/**
 * The first document that has the phrase, from the one in hand up to `last`, which every word's block must reach. If there
 * is none, it gives the complement of the next that might.
 */
export function findPhrase(first: usize, last: i32): i32 {
  let doc = seekDoc(first, 0);
  while (doc <= last) {
    const candidate = doc;
    for (let word = first; word !== 0 && doc === candidate; word = load<usize>(word, NEXT_WORD))
      doc = seekDoc(word, doc);
    if (doc !== candidate) continue;
    if (countPhrase(first, 1, END) > 0) return doc;
    doc++;
  }
  return ~doc;
}

/** Moves to the first posting at or after `target`, and returns its document. The block must have one. */
function seekDoc(word: usize, target: i32): i32 {
  let posting = load<i32>(word, POSTING);
  while (load<i32>(word + 4 * posting, POSTINGS) < target) posting++;
  store<i32>(word, posting, POSTING);
  return load<i32>(word + 4 * posting, POSTINGS);
}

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
  if (load<i32>(word, POSITION) >= target) return load<i32>(word, POSITION);
  if (load<i32>(word, POSITION) === UNOPENED) open(word);
  const width = load<i32>(word, WIDTH);
  while ((target - load<i32>(word, POSITION)) >> width > MIN_LEAP_BITS) {
    if (!leap(word, target, width)) break;
  }
  return step(word, target, width);
}

/**
 * Passes over many positions at once. A bit of the gaps' second half adds at most `1 << width`, so some number of those
 * bits is sure not to reach `target`. False if that gets it nowhere.
 */
function leap(word: usize, target: i32, width: i32): bool {
  const position = load<i32>(word, POSITION);
  const high = load<u32>(word, HIGH);
  const chunk = chunkAt(word + POSITIONS, high) & lowBits(min((target - position - 1) >> width, CHUNK_BITS));
  const count = i32(popcnt(chunk));
  if (count === 0) return false;
  if (count >= load<i32>(word, LEFT)) {
    store<i32>(word, 0, LEFT);
    return false;
  }
  const bits = 64 - i32(clz(chunk));
  const low = load<u32>(word, LOW);
  store<i32>(word, position + ((bits - count) << width) + sumOfFields(word, low, count, width), POSITION);
  store<i32>(word, load<i32>(word, LEFT) - count, LEFT);
  store<u32>(word, low + count * width, LOW);
  store<u32>(word, high + bits, HIGH);
  return true;
}

/** Of `count` numbers of `width` bits. It counts the ones in each binary place of a chunk's numbers together. */
function sumOfFields(word: usize, start: u32, count: i32, width: i32): i32 {
  const firstBits = load<u64>(8 * width, FIELD_STARTS);
  const bitsPerChunk = i32(popcnt(firstBits)) * width;
  let sum = 0;
  for (let bit = start, left = count * width; left > 0; bit += bitsPerChunk, left -= bitsPerChunk) {
    const fields = chunkAt(word + POSITIONS, bit) & lowBits(min(left, bitsPerChunk));
    for (let place = 0; place < width; place++) sum += i32(popcnt((fields >> place) & firstBits)) << place;
  }
  return sum;
}

function lowBits(count: i32): u64 {
  return ((<u64>1) << count) - 1;
}

/** As `seek`, one position at a time. */
function step(word: usize, target: i32, width: i32): i32 {
  let position = load<i32>(word, POSITION);
  // A load, so that V8 does not work it out again for each position.
  const mask = load<i32>(word, MASK);
  let left = load<i32>(word, LEFT);
  let low = load<u32>(word, LOW);
  let high = load<u32>(word, HIGH);
  let chunkStart = high;
  let chunk = chunkAt(word + POSITIONS, chunkStart);
  do {
    if (left-- === 0) return END;
    while (chunk === 0) {
      chunkStart += CHUNK_BITS;
      chunk = chunkAt(word + POSITIONS, chunkStart);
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
  const own = word + 4 * load<u32>(word, POSTING);
  const extents = load<usize>(word, EXTENTS);
  let bit = load<u32>(word, START);
  for (let posting = word + 4 * load<u32>(word, PASSED); posting < own; posting += 4) {
    bit = skipPositions(word + POSITIONS, bit, countOf(posting), inline.always(widthOf(posting, extents)));
  }
  store<u32>(word, load<u32>(word, POSTING), PASSED);
  store<u32>(word, bit, START);
  const count = countOf(own);
  const width = widthOf(own, extents);
  store<i32>(word, 0, POSITION);
  store<u32>(word, count, LEFT);
  store<u32>(word, width, WIDTH);
  store<u32>(word, (1 << width) - 1, MASK);
  store<u32>(word, bit, LOW);
  store<u32>(word, bit + count * width, HIGH);
}

/** `posting` is the word's address plus four times the posting's index. */
function countOf(posting: usize): i32 {
  return load<i32>(posting, POSTINGS + COUNTS) + 1;
}

function widthOf(posting: usize, extents: usize): i32 {
  const code = i32(load<u8>(extents + load<i32>(posting, POSTINGS)));
  return inline.always(gapWidth(load<i32>(4 * code, LENGTHS), countOf(posting)));
}
