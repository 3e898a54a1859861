// The first three are those of src/base/hash.ts. Stored hashes depend on them, and on `mix`.
import { Text } from "./text";

export const HASH_SEED: u32 = 0x811c9dc5;
const MULTIPLIER: u64 = 0x9fb21c651e98df25;
/** It is random, so that no page can choose words that collide. */
export const SALT = reinterpret<u64>(seed());
const MASKS = memory.data<i64>([-1, -1, 0, 0]);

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

/** A quicker hash that is never stored. It takes sixteen bytes at a time, in halves that need not wait for each other. */
export function hashBytes(start: usize, end: usize): u64 {
  let low = SALT + u64(end - start);
  let high = ~SALT;
  let at = start;
  for (; at + 16 < end; at += 16) {
    low = mix(mix(low ^ load<u64>(at)));
    high = mix(mix(high ^ load<u64>(at, 8)));
  }
  const rest = v128.and(v128.load(at), v128.load(maskOf(i32(end - at))));
  return mix(mix(low ^ i64x2.extract_lane(rest, 0)) + rotl<u64>(mix(high ^ i64x2.extract_lane(rest, 1)), 29));
}

/** The address of sixteen bytes, of which the first `count` have all their bits set, and the others none. */
export function maskOf(count: i32): usize {
  return MASKS + 16 - min(count, 16);
}

export function mix(value: u64): u64 {
  const product = value * MULTIPLIER;
  return product ^ (product >> 32);
}
