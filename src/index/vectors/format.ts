// A vector is stored twice: with six bits for each dimension, and as a code of one bit for each, which is quick to scan.

const LIMIT = 31;

/** Whole numbers in the same direction, of which the largest is `limit`. */
export function quantise(vector: ArrayLike<number>, limit: number): Int8Array {
  let largest = 0;
  for (let i = 0; i < vector.length; i++) largest = Math.max(largest, Math.abs(vector[i]));
  const values = new Int8Array(vector.length);
  for (let i = 0; i < vector.length; i++) values[i] = Math.round((vector[i] * limit) / largest);
  return values;
}

/** Four values go in three bytes, in two's complement and the first in the lowest bits. */
export function packVector(vector: Float32Array): Uint8Array {
  const values = quantise(vector, LIMIT);
  const bytes = new Uint8Array(3 * Math.ceil(values.length / 4));
  for (let i = 0, at = 0; i < values.length; i += 4, at += 3) {
    let group = 0;
    for (let j = 0; j < 4; j++) group |= (values[i + j] & 63) << (6 * j);
    [bytes[at], bytes[at + 1], bytes[at + 2]] = [group, group >> 8, group >> 16];
  }
  return bytes;
}

/** Fills `values`, whose length is the count of dimensions. */
export function unpackVector(bytes: Uint8Array, values: Int8Array): Int8Array {
  for (let i = 0, at = 0; at < bytes.length; i += 4, at += 3) {
    const group = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16);
    values[i] = (group << 26) >> 26;
    values[i + 1] = (group << 20) >> 26;
    values[i + 2] = (group << 14) >> 26;
    values[i + 3] = (group << 8) >> 26;
  }
  return values;
}

/** `unit` must have the length 1. */
export function cosine(unit: Float32Array, other: Int8Array | Float32Array): number {
  let [product, square] = [0, 0];
  for (let i = 0; i < unit.length; i++) {
    product += unit[i] * other[i];
    square += other[i] * other[i];
  }
  return product / (Math.sqrt(square) || 1);
}

/** What is left of `vector` without its part along `direction`. */
export function orthogonalPart(vector: Float32Array, direction: ArrayLike<number>): Float32Array {
  let [product, square] = [0, 0];
  for (let i = 0; i < direction.length; i++) {
    product += vector[i] * direction[i];
    square += direction[i] * direction[i];
  }
  return square === 0 ? vector : vector.map((value, i) => value - (product / square) * direction[i]);
}

function directionOf(bytes: Uint8Array, dimensions: number): Float32Array {
  const values = unpackVector(bytes, new Int8Array(dimensions));
  let square = 0;
  for (let i = 0; i < dimensions; i++) square += values[i] * values[i];
  const [direction, length] = [new Float32Array(values), Math.sqrt(square) || 1];
  for (let i = 0; i < dimensions; i++) direction[i] /= length;
  return direction;
}

/** The mean direction of some packed vectors. */
export function centreOf(vectors: readonly Uint8Array[], dimensions: number): Float32Array {
  const centre = new Float32Array(dimensions);
  for (const bytes of vectors)
    for (const [i, value] of directionOf(bytes, dimensions).entries()) centre[i] += value / vectors.length;
  return centre;
}

/** In bytes. It is a whole number of 64-bit words. */
export function codeSize(dimensions: number): number {
  return 8 * Math.ceil(dimensions / 64);
}

/** A bit says on which side of the centre the vector lies. Plain signs would be much alike for one site's texts. */
export function codeOfVector(bytes: Uint8Array, centre: Float32Array): Uint8Array {
  const direction = directionOf(bytes, centre.length);
  const code = new Uint8Array(codeSize(centre.length));
  for (let i = 0; i < centre.length; i++) code[i >> 3] |= Number(direction[i] > centre[i]) << (i & 7);
  return code;
}
