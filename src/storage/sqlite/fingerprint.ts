/**
 * A URL's 32-bit fingerprint, which files store, so it must never change. It mixes by additions, rotations and
 * exclusive ors. Each file has a random `seed` of 52 bits, so that a site cannot choose URLs that collide.
 */
export function fingerprintOf(url: string, seed: number): number {
  let low = seed | 0;
  let high = (seed / 2 ** 32) | 0;
  // The last three rounds take in the length, and spread it and the last characters over all bits.
  for (let at = 0; at < url.length + 6; at += 2) {
    const second = at + 1 < url.length ? url.charCodeAt(at + 1) : 0;
    low = (low + (at < url.length ? url.charCodeAt(at) | (second << 16) : url.length)) | 0;
    high ^= low;
    low = (rotate(low, 20) + high) | 0;
    high = rotate(high, 9) ^ low;
    low = (rotate(low, 27) + high) | 0;
    high = rotate(high, 19);
  }
  return low ^ high;
}

function rotate(value: number, bits: number): number {
  return (value << bits) | (value >>> (32 - bits));
}
