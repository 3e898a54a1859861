import { hashBytes } from "./hash";
import { allocateZeroed, COPY_OVERRUN, copyBytes } from "./memory";
import { areEqual, Text } from "./text";

/** A key with its value. The key's units follow it in memory. */
@unmanaged
export class Entry<Value> extends Text {
  value: Value;
}

// A slot is a hash and the address of its entry, which is 0 in a free slot.
const SLOT_BYTES = 8;
const ENTRY = 4;

/** A hash table with open addressing. It keeps copies of its keys. */
@unmanaged
export class TextMap<Value> {
  size: i32 = 0;
  /** Whether the last `entryAt` made its entry. */
  isNew: bool = false;
  private slots: usize;
  private mask: u32;

  /** `slotCount` is a power of two. */
  constructor(slotCount: i32 = 64) {
    this.slots = allocateZeroed(SLOT_BYTES * slotCount);
    this.mask = slotCount - 1;
  }

  @inline entryOf(key: Text): Entry<Value> {
    return this.entryAt(key.start, key.end);
  }

  /** The entry of the text between two addresses. A new one's value is for the caller to set. */
  entryAt(start: usize, end: usize): Entry<Value> {
    const hash = u32(hashBytes(start, end));
    let index = hash & this.mask;
    while (true) {
      const slot = this.slots + SLOT_BYTES * index;
      const entry = load<Entry<Value>>(slot, ENTRY);
      this.isNew = changetype<usize>(entry) === 0;
      if (this.isNew) return this.add(slot, hash, start, end - start);
      const isSame = load<u32>(slot) === hash && entry.end - entry.start === end - start;
      if (isSame && areEqual(entry.start, start, end - start)) return entry;
      index = (index + 1) & this.mask;
    }
  }

  private add(slot: usize, hash: u32, start: usize, size: usize): Entry<Value> {
    const entry = changetype<Entry<Value>>(heap.alloc(offsetof<Entry<Value>>() + size + COPY_OVERRUN));
    entry.start = changetype<usize>(entry) + offsetof<Entry<Value>>();
    entry.end = entry.start + size;
    copyBytes(entry.start, start, size);
    store<u32>(slot, hash);
    store<Entry<Value>>(slot, entry, ENTRY);
    if (u32(2 * ++this.size) > this.mask) this.grow();
    return entry;
  }

  private grow(): void {
    const oldEnd = this.slots + SLOT_BYTES * (this.mask + 1);
    const mask = 4 * this.mask + 3;
    const slots = allocateZeroed(SLOT_BYTES * (mask + 1));
    for (let old = this.slots; old < oldEnd; old += SLOT_BYTES) {
      if (load<usize>(old, ENTRY) === 0) continue;
      let index = load<u32>(old) & mask;
      while (load<usize>(slots + SLOT_BYTES * index, ENTRY) !== 0) index = (index + 1) & mask;
      store<u64>(slots + SLOT_BYTES * index, load<u64>(old));
    }
    this.slots = slots;
    this.mask = mask;
  }
}
