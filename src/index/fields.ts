export const BODY = 0;
export const TITLE = 1;
export const HEADING = 2;
export const DEFINITION = 3;
export const URL_FIELD = 4;
export const FIELD_COUNT = 5;

// A posting holds a term's count in all fields together, and its "marks": four bits of count for each field but the
// body. What exceeds a mark counts as body. The fields' bits alternate, so that small counts make a small number.
const MARKED_FIELDS = FIELD_COUNT - 1;
const FULL_MARK = 0x1111;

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

export function sumOfMarks(first: number, second: number): number {
  if (first === 0) return second;
  let sum = first;
  for (let field = BODY + 1; field < FIELD_COUNT && second !== 0; field++)
    for (let left = markOf(second, field); left > 0; left--) sum = withOccurrence(sum, field);
  return sum;
}

export function countIn(field: number, count: number, marks: number): number {
  if (field !== BODY) return markOf(marks, field);
  let inBody = count;
  for (let other = 1; other <= MARKED_FIELDS; other++) inBody -= markOf(marks, other);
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
