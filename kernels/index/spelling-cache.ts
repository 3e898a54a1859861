import { maskOf, mix } from "../base/hash";
import { allocateZeroed } from "../base/memory";

// A slot is a spelling of up to 16 bytes with zeros after it, the address of its language, and that of its variant.
const SLOT_BYTES = 32;
const LANGUAGE = 16;
const VARIANT = 20;
const SLOT_BITS = 14;

/** Remembers the variants of short Latin spellings. Most tokens are such, and need no loop and one read of memory. */
@unmanaged
export class SpellingCache {
  private readonly slots: usize = allocateZeroed(SLOT_BYTES << SLOT_BITS);
  /** The slot of the last spelling that was not found, or 0 if that has none. */
  private slot: usize = 0;

  /** The address of the variant of the token between two addresses, or 0. `set` must then follow. */
  @inline get(start: usize, end: usize, language: usize): usize {
    const length = i32(end - start) >> 1;
    const first = i16x8.min_u(v128.load(start), i16x8.splat(0xff));
    const second = i16x8.min_u(v128.load(start, 16), i16x8.splat(0xff));
    const key = v128.and(i8x16.narrow_i16x8_u(first, second), v128.load(maskOf(length)));
    this.slot = 0;
    if (length > 16 || v128.any_true(i8x16.eq(key, i8x16.splat(-1)))) return 0;
    const hash = mix(i64x2.extract_lane(key, 0) ^ mix(i64x2.extract_lane(key, 1)));
    const slot = this.slots + SLOT_BYTES * i32(hash >> (64 - SLOT_BITS));
    if (i8x16.all_true(i8x16.eq(v128.load(slot), key)) && load<usize>(slot, LANGUAGE) === language)
      return load<usize>(slot, VARIANT);
    v128.store(slot, key);
    store<usize>(slot, language, LANGUAGE);
    this.slot = slot;
    return 0;
  }

  @inline set(variant: usize): void {
    if (this.slot !== 0) store<usize>(this.slot, variant, VARIANT);
  }
}
