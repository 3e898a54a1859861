// Scores a window of documents. Slot `i` of each array is for the window's document `i`, and a set has a bit a slot.
// The arithmetic is that of src/index/postings/weights.ts and src/search/scoring/bm25f.ts, step for step, so that a score does
// not depend on which side worked it out. `load(at, ARRAY)` and `store(at, value, ARRAY)` take `at` in bytes.
import { BLOCK_SIZE } from "../../src/index/postings/format";
import { COUNTS, DECODED_BYTES, MARKS, unpackBlock } from "../index/unpack";

export const WINDOW_SIZE = 4096;
const SET_BYTES = WINDOW_SIZE / 8;
const FIELD_COUNT = 5;
const WORTH_BYTES = 8 * FIELD_COUNT * 256;
const ROUNDER: f64 = 65536;

/** A length code for each field of each slot, a float32 for each slot, and a set. */
export const LENGTHS = memory.data(FIELD_COUNT * WINDOW_SIZE, 16);
export const PRIORS = memory.data(4 * WINDOW_SIZE, 16);
export const DELETED = memory.data(SET_BYTES, 16);
/** By field and length code, a float64 for what an occurrence in the content is worth. */
export const WORTH = memory.data(WORTH_BYTES, 16);

/** The slots of the word in hand, and for each two float64: its frequency in the content, and in anchor text. */
export const FOUND = memory.data(SET_BYTES, 16);
const FREQUENCIES = memory.data(16 * WINDOW_SIZE, 16);

/** The slots that are still in the running, those of them that are matches, and a float64 for each. */
export const CANDIDATES = memory.data(SET_BYTES, 16);
export const WITH_ITEM = memory.data(SET_BYTES, 16);
export const SCORES = memory.data(8 * WINDOW_SIZE, 16);

/** More than a block can take, with room for the 16 bytes that each load reads. */
export const ENCODED_BYTES = 16 * BLOCK_SIZE;
export const ENCODED = memory.data(ENCODED_BYTES, 16);
export const DECODED = memory.data(DECODED_BYTES, 16);

let firstDoc = 0;
let slotCount: u32 = 0;

export function decodeBlock(size: i32, previous: i32): void {
  unpackBlock(ENCODED, size, previous, DECODED);
}

export function openWindow(from: i32, count: i32): void {
  firstDoc = from;
  slotCount = count;
}

/** Whether a slot from `first` to `last` is among those found. */
export function isAnyFound(first: i32, last: i32): bool {
  let bits = load<u64>(FOUND + 8 * (first >> 6)) & ((<u64>-1) << first);
  for (let word = (first >> 6) + 1; word <= last >> 6; word++) {
    if (bits !== 0) return true;
    bits = load<u64>(8 * word, FOUND);
  }
  return bits << (63 - last) !== 0;
}

/** Takes from the decoded block the postings of slots already found, and those with a frequency of at least `least`. */
export function findInContent(size: i32, least: f64): void {
  const takesNew = least < Number.POSITIVE_INFINITY;
  for (let at: u32 = 0, first = firstDoc, count = slotCount; at < <u32>(4 * size); at += 4) {
    const slot: u32 = load<i32>(at, DECODED) - first;
    if (slot >= count || !(takesNew || isFound(slot))) continue;
    const frequency = weigh(slot, load<i32>(at, DECODED + COUNTS) + 1, load<i32>(at, DECODED + MARKS));
    if (frequency >= least || isFound(slot)) raise(slot, 0, frequency);
  }
}

/** Takes from the decoded block the postings of slots already found, and with `takesNew` all. */
export function findInAnchors(size: i32, worth: f64, takesNew: bool): void {
  for (let at: u32 = 0; at < <u32>(4 * size); at += 4) {
    const slot: u32 = load<i32>(at, DECODED) - firstDoc;
    if (slot < slotCount && (takesNew || isFound(slot))) raise(slot, 8, (load<i32>(at, DECODED + COUNTS) + 1) * worth);
  }
}

/**
 * Adds what the word earns to each found slot that could reach `threshold` with `others` more, and forgets the word.
 * If it `isRequired`, a slot that lacks it is out of the running.
 */
export function addFound(
  weight: f64,
  floor: f64,
  saturation: f64,
  others: f64,
  threshold: f64,
  isItem: bool,
  isRequired: bool,
): void {
  for (let word: u32 = 0; word < (slotCount + 63) >> 6; word++) {
    let added: u64 = 0;
    for (let bits = load<u64>(8 * word, FOUND); bits !== 0; bits &= bits - 1) {
      const slot = 64 * word + <u32>ctz(bits);
      const frequency = load<f64>(16 * slot, FREQUENCIES) + load<f64>(16 * slot, FREQUENCIES + 8);
      v128.store(16 * slot, f64x2.splat(0), FREQUENCIES);
      const score = floor + (weight * frequency) / (frequency + saturation) + ROUNDER - ROUNDER;
      const isKept = <i32>(frequency > 0) & <i32>((score + others) * load<f32>(4 * slot, PRIORS) >= threshold);
      store<f64>(8 * slot, load<f64>(8 * slot, SCORES) + score * isKept, SCORES);
      added |= (<u64>isKept) << slot;
    }
    store<u64>(8 * word, 0, FOUND);
    store<u64>(8 * word, isRequired ? added : added | load<u64>(8 * word, CANDIDATES), CANDIDATES);
    if (isItem) store<u64>(8 * word, added | load<u64>(8 * word, WITH_ITEM), WITH_ITEM);
  }
}

/** Keeps the candidates that could reach `threshold` with `others` more. Says whether there are any. */
export function sift(others: f64, threshold: f64): bool {
  let all: u64 = 0;
  for (let word: u32 = 0; word < (slotCount + 63) >> 6; word++) {
    let kept: u64 = 0;
    for (let bits = load<u64>(8 * word, CANDIDATES); bits !== 0; bits &= bits - 1) {
      const slot = 64 * word + <u32>ctz(bits);
      kept |= (<u64>((load<f64>(8 * slot, SCORES) + others) * load<f32>(4 * slot, PRIORS) >= threshold)) << slot;
    }
    store<u64>(8 * word, kept, CANDIDATES);
    all |= kept;
  }
  return all !== 0;
}

/** Keeps the candidates that are matches, and counts them. */
export function keepMatches(): i32 {
  let count: u64 = 0;
  for (let at: u32 = 0; at < (slotCount + 7) >> 3; at += 8) {
    const matches = load<u64>(at, CANDIDATES) & load<u64>(at, WITH_ITEM) & ~load<u64>(at, DELETED);
    store<u64>(at, matches, CANDIDATES);
    count += popcnt(matches);
  }
  return <i32>count;
}

/** Empties the window. */
export function clear(): void {
  memory.fill(CANDIDATES, 0, SET_BYTES);
  memory.fill(WITH_ITEM, 0, SET_BYTES);
  memory.fill(SCORES, 0, 8 * slotCount);
}

/** Forgets a word that an error has left half found. */
export function forgetFound(): void {
  memory.fill(FOUND, 0, SET_BYTES);
  memory.fill(FREQUENCIES, 0, 16 * WINDOW_SIZE);
}

function isFound(slot: u32): bool {
  return ((load<u32>(4 * (slot >> 5), FOUND) >> slot) & 1) !== 0;
}

/** `offset` picks one of the slot's frequencies. They are never negative, so their bits compare as they do, and sooner. */
function raise(slot: u32, offset: u32, frequency: f64): void {
  const at = 16 * slot + offset;
  store<i64>(at, max(load<i64>(at, FREQUENCIES), reinterpret<i64>(frequency)), FREQUENCIES);
  store<u32>(4 * (slot >> 5), load<u32>(4 * (slot >> 5), FOUND) | (1 << slot), FOUND);
}

function worthOf(slot: u32, field: i32): f64 {
  return load<f64>(8 * (256 * field + <i32>load<u8>(FIELD_COUNT * slot + field, LENGTHS)), WORTH);
}

/** Each bit of the marks moves some occurrences from the body to its field. */
function weigh(slot: u32, count: i32, marks: i32): f64 {
  if (marks === 0) return count * worthOf(slot, 0);
  let inFields: f64 = 0;
  let inBody = count;
  for (let bits = marks; bits !== 0; bits &= bits - 1) {
    const bit = ctz(bits);
    const moved = 1 << (bit >> 2);
    inFields += moved * worthOf(slot, 1 + (bit & 3));
    inBody -= moved;
  }
  return inFields + inBody * worthOf(slot, 0);
}
