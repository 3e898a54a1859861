// A posting's counts by field. src/index/field-format.ts describes its marks.
import { BODY, FIELD_COUNT, FULL_MARK } from "../../src/index/field-format";

export function withOccurrence(marks: i32, field: i32): i32 {
  const own = FULL_MARK << (field - 1);
  if (field === BODY || (marks & own) === own) return marks;
  // With the other fields' bits set, a carry runs through them.
  return (marks & ~own) | (((marks | ~own) + 1) & own);
}

export function sumOfMarks(first: i32, second: i32): i32 {
  if (first === 0) return second;
  let sum = first;
  for (let bits = second; bits !== 0; bits &= bits - 1)
    for (let left = 1 << (ctz(bits) >> 2); left > 0; left--) sum = withOccurrence(sum, 1 + (ctz(bits) & 3));
  return sum;
}

/**
 * BM25F's weighted frequency, step for step as in src/index/postings/weights.ts. `lengths` has a length code for each
 * field of each document, and `worths` a float64 for each field and code.
 */
export function weigh(lengths: usize, worths: usize, doc: i32, count: i32, marks: i32): f64 {
  const row = lengths + FIELD_COUNT * doc;
  let inFields: f64 = 0;
  let inBody = count;
  // Each bit of the marks moves some occurrences from the body to its field.
  for (let bits = marks; bits !== 0; bits &= bits - 1) {
    const field = 1 + (ctz(bits) & 3);
    const moved = 1 << (ctz(bits) >> 2);
    inFields += moved * load<f64>(worths + 8 * ((field << 8) | i32(load<u8>(row + field))));
    inBody -= moved;
  }
  return inFields + inBody * load<f64>(worths + 8 * i32(load<u8>(row)));
}
