export const BODY = 0;
export const TITLE = 1;
export const HEADING = 2;
export const DEFINITION = 3;
export const URL_FIELD = 4;
export const FIELD_COUNT = 5;

// A posting holds a term's count in all fields together, and its "marks": four bits of count for each field but the
// body. Most postings have no marks. What exceeds a mark counts as body.
const MARK_BITS = 4;
const MAX_MARK = (1 << MARK_BITS) - 1;

export function markOf(marks: number, field: number): number {
  return (marks >> ((field - 1) * MARK_BITS)) & MAX_MARK;
}

export function withOccurrence(marks: number, field: number): number {
  return field === BODY || markOf(marks, field) === MAX_MARK ? marks : marks + (1 << ((field - 1) * MARK_BITS));
}

export function countIn(field: number, count: number, marks: number): number {
  if (field !== BODY) return markOf(marks, field);
  let inBody = count;
  for (let rest = marks; rest !== 0; rest >>= MARK_BITS) inBody -= rest & MAX_MARK;
  return inBody;
}

const EXACT_LENGTHS = 96;
const LENGTH_STEP = 1.075;

/** The length that each one-byte code stands for: exact up to 96 words, then in steps of 7.5%. */
export const LENGTHS: readonly number[] = Array.from({ length: 256 }, (_, code) =>
  code <= EXACT_LENGTHS ? code : Math.round(EXACT_LENGTHS * LENGTH_STEP ** (code - EXACT_LENGTHS)),
);

/** The code of the greatest length that is not above `length`. */
export function lengthCode(length: number): number {
  if (length <= EXACT_LENGTHS) return Math.floor(length);
  let code = Math.min(255, EXACT_LENGTHS + 1 + Math.floor(Math.log(length / EXACT_LENGTHS) / Math.log(LENGTH_STEP)));
  while (LENGTHS[code] > length) code--;
  return code;
}
