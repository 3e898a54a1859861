import { SLACK, Span } from "./memory";

/** A growing array of numbers or objects. No index is checked. */
@unmanaged
export class List<T> {
  data: usize;
  length: i32 = 0;
  private capacity: i32;

  constructor(capacity: i32 = 16) {
    this.data = heap.alloc(capacity * sizeof<T>() + SLACK);
    this.capacity = capacity;
  }

  @inline @operator("[]") get(index: i32): T {
    return load<T>(this.addressOf(index));
  }

  @inline @operator("[]=") set(index: i32, value: T): void {
    store<T>(this.addressOf(index), value);
  }

  @inline addressOf(index: i32): usize {
    return this.data + (usize(index) << alignof<T>());
  }

  @inline get last(): T {
    return this.get(this.length - 1);
  }

  @inline push(value: T): void {
    this.reserve(1);
    this.set(this.length++, value);
  }

  @inline pop(): T {
    return this.get(--this.length);
  }

  /** Makes room for `count` more. */
  @inline reserve(count: i32): void {
    if (this.length + count > this.capacity) this.grow(this.length + count);
  }

  /** Adds zeros until it has `length` items. */
  extendTo(length: i32): void {
    if (length <= this.length) return;
    this.reserve(length - this.length);
    memory.fill(this.addressOf(this.length), 0, (length - this.length) * sizeof<T>());
    this.length = length;
  }

  /** Its bytes, which are valid until it is next changed. */
  span(): Span {
    return new Span(this.data, this.addressOf(this.length));
  }

  private grow(least: i32): void {
    this.capacity = max(least, 2 * this.capacity);
    this.data = heap.realloc(this.data, usize(this.capacity) * sizeof<T>() + SLACK);
  }
}

export function zeros<T>(length: i32): List<T> {
  const list = new List<T>(length);
  list.extendTo(length);
  return list;
}
