// Scores vectors of one bit for each dimension against a query of four. src/index/vectors/code-scan.ts fills the memory.

const MAX_CODE_BYTES = 2048;
export const CODES_BYTES = 32768;

/** For each 64 dimensions, the query's four bit planes in two's complement, the lowest first. */
export const PLANES = memory.data(4 * MAX_CODE_BYTES, 16);
export const CODES = memory.data(CODES_BYTES, 16);
/** One i32 for each code, which has at least 8 bytes. */
export const SCORES = memory.data(CODES_BYTES / 2, 16);

/** A code's score is the sum of the query's values in the dimensions whose bit it has set. */
export function scoreCodes(count: usize, size: usize): void {
  let code = CODES;
  for (let out = SCORES; out < SCORES + 4 * count; out += 4) {
    let sum: i64 = 0;
    for (let plane = PLANES, end = code + size; code < end; code += 8, plane += 32) {
      const bits = load<i64>(code);
      sum +=
        popcnt(bits & load<i64>(plane)) +
        (popcnt(bits & load<i64>(plane, 8)) << 1) +
        (popcnt(bits & load<i64>(plane, 16)) << 2) -
        (popcnt(bits & load<i64>(plane, 24)) << 3);
    }
    store<i32>(out, i32(sum));
  }
}
