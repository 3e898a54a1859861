import { BODY, FIELD_COUNT, FULL_MARK } from "./field-format.ts";

export function markOf(marks: number, field: number): number {
  const spread = (marks >> (field - 1)) & FULL_MARK;
  return (spread | (spread >> 3) | (spread >> 6) | (spread >> 9)) & 0xf;
}

export function withOccurrence(marks: number, field: number): number {
  if (field === BODY) return marks;
  const own = FULL_MARK << (field - 1);
  // With the other fields' bits set, a carry runs through them.
  return (marks & own) === own ? marks : (marks & ~own) | (((marks | ~own) + 1) & own);
}

export function countIn(field: number, count: number, marks: number): number {
  if (field !== BODY) return markOf(marks, field);
  let inBody = count;
  for (let other = 1; other < FIELD_COUNT; other++) inBody -= markOf(marks, other);
  return inBody;
}

const EXACT_LENGTHS = 96;
const LENGTH_STEP = 1.075;

/** The length that each one-byte code stands for: exact up to 96 words, then in steps of 7.5%. */
export const LENGTHS: Readonly<Int32Array> = Int32Array.from({ length: 256 }, (_, code) =>
  code <= EXACT_LENGTHS ? code : Math.round(EXACT_LENGTHS * LENGTH_STEP ** (code - EXACT_LENGTHS)),
);

/** The code of the greatest length that is not above `length`. */
export function lengthCode(length: number): number {
  if (length <= EXACT_LENGTHS) return Math.floor(length);
  let code = Math.min(255, EXACT_LENGTHS + 1 + Math.floor(Math.log(length / EXACT_LENGTHS) / Math.log(LENGTH_STEP)));
  while (LENGTHS[code] > length) code--;
  return code;
}
