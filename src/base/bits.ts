/** The index of the lowest bit that is set. One must be. */
export function lowestOne(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}

export function countOnes(bits: number): number {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
