import { List } from "./list";
import { copyBytes, SLACK } from "./memory";

/** A range of UTF-16 units. The host reads the two fields where they lie. */
@unmanaged
export class Text {
  constructor(
    public start: usize,
    public end: usize,
  ) {}

  static of(literal: string): Text {
    return new Text(changetype<usize>(literal), changetype<usize>(literal) + 2 * literal.length);
  }

  @inline get length(): i32 {
    return i32((this.end - this.start) >> 1);
  }

  @inline get isEmpty(): bool {
    return this.start === this.end;
  }

  /** The index is not checked. */
  @inline @operator("[]") unitAt(index: i32): i32 {
    return load<u16>(this.start + 2 * index);
  }

  /** It is 0 outside the text. */
  @inline at(index: i32): i32 {
    return u32(index) < u32(this.length) ? this.unitAt(index) : 0;
  }

  /** The code point that starts at `index`, or 0 outside the text. */
  @inline pointAt(index: i32): i32 {
    const unit = this.at(index);
    const isPair = (unit & 0xfc00) === 0xd800 && (this.at(index + 1) & 0xfc00) === 0xdc00;
    return isPair ? 0x10000 + ((unit & 0x3ff) << 10) + (this.unitAt(index + 1) & 0x3ff) : unit;
  }

  @inline slice(from: i32, to: i32): Text {
    return new Text(this.start + 2 * from, this.start + 2 * to);
  }

  /** At most `length` units, without splitting a surrogate pair. */
  shortened(length: i32): Text {
    return this.length <= length ? this : this.slice(0, length - i32((this.unitAt(length - 1) & 0xfc00) === 0xd800));
  }

  /** The index of the first such unit from `from` on, or the length if there is none. */
  find(unit: i32, from: i32 = 0): i32 {
    const wanted = i16x8.splat(i16(unit));
    for (let at = this.start + 2 * from; at < this.end; at += 16) {
      const found = i16x8.bitmask(i16x8.eq(v128.load(at), wanted));
      if (found !== 0) return min(this.length, i32((at - this.start) >> 1) + ctz(found));
    }
    return this.length;
  }

  /** The index at which `literal` next occurs, or the length if it does not. */
  findLiteral(literal: string, from: i32): i32 {
    let at = this.find(literal.charCodeAt(0), from);
    while (at < this.length && !this.hasAt(at, literal)) at = this.find(literal.charCodeAt(0), at + 1);
    return at;
  }

  hasAt(index: i32, literal: string): bool {
    return (
      index + literal.length <= this.length &&
      areEqual(this.start + 2 * index, changetype<usize>(literal), 2 * literal.length)
    );
  }

  is(literal: string): bool {
    return this.length === literal.length && this.hasAt(0, literal);
  }

  @inline equals(other: Text): bool {
    return this.length === other.length && areEqual(this.start, other.start, this.end - this.start);
  }

  /** A copy that outlives the buffer which this one lies in. */
  copy(): Text {
    const size = this.end - this.start;
    const start = heap.alloc(size + SLACK);
    copyBytes(start, this.start, size);
    return new Text(start, start + size);
  }
}

export const EMPTY = changetype<Text>(memory.data<usize>([0, 0]));

/** Compares `size` bytes. */
export function areEqual(first: usize, second: usize, size: usize): bool {
  for (let at: usize = 0; at < size; at += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(first + at), v128.load(second + at)));
    if (differing !== 0) return at + ctz(differing) >= size;
  }
  return true;
}

/** Below 0 if `first` comes before `second` by UTF-16 unit, and 0 if they are equal. */
export function compareTexts(first: Text, second: Text): i32 {
  const shared = sharedLength(first, second);
  return shared < min(first.length, second.length) ? first[shared] - second[shared] : first.length - second.length;
}

/** How many units at their starts are the same. */
export function sharedLength(first: Text, second: Text): i32 {
  const most = min(first.length, second.length);
  for (let at = 0; at < most; at += 8) {
    const differing = i16x8.bitmask(i16x8.ne(v128.load(first.start + 2 * at), v128.load(second.start + 2 * at)));
    if (differing !== 0) return min(most, at + ctz(differing));
  }
  return most;
}

@unmanaged
export class TextWriter extends List<u16> {
  private readonly written: Text = new Text(0, 0);

  constructor(capacity: i32 = 256) {
    super(capacity);
  }

  @inline write(text: Text): void {
    this.reserve(text.length);
    copyBytes(this.addressOf(this.length), text.start, text.end - text.start);
    this.length += text.length;
  }

  writePoint(point: i32): void {
    if (point > 0xffff) this.push(u16(0xd800 + ((point - 0x10000) >> 10)));
    this.push(u16(point > 0xffff ? 0xdc00 + (point & 0x3ff) : point));
  }

  /** What was written. It is valid until the next write. */
  @inline view(): Text {
    this.written.start = this.data;
    this.written.end = this.addressOf(this.length);
    return this.written;
  }
}
