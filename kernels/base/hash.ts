// The first three are those of src/base/hash.ts. Stored hashes depend on them.
import { Text } from "./text";

export const HASH_SEED: u32 = 0x811c9dc5;
const MULTIPLIER: u64 = 0x9fb21c651e98df25;

/** One step of FNV-1a. */
export function hashStep(hash: u32, value: u32): u32 {
  return (hash ^ value) * 0x01000193;
}

export function scramble(hash: u32): u32 {
  const first = (hash ^ (hash >> 16)) * 0x85ebca6b;
  const second = (first ^ (first >> 13)) * 0xc2b2ae35;
  return second ^ (second >> 16);
}

export function hashText(text: Text): u32 {
  let hash = HASH_SEED;
  for (let at = text.start; at < text.end; at += 2) hash = hashStep(hash, load<u16>(at));
  return scramble(hash);
}

/** A quicker hash, which takes eight bytes at a time. */
export function hashBytes(start: usize, end: usize, salt: u64): u64 {
  let hash = salt + u64(end - start);
  let at = start;
  for (; at + 8 <= end; at += 8) hash = mix(mix(hash ^ load<u64>(at)));
  return mix(mix(hash ^ (load<u64>(at) & ((u64(1) << (8 * u64(end - at))) - 1))));
}

export function mix(value: u64): u64 {
  const product = value * MULTIPLIER;
  return product ^ (product >> 32);
}

/** For hashes that are not stored. It is random, so that no page can choose words that collide. */
export const SALT = reinterpret<u64>(seed());
