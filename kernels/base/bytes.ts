import { List } from "./list";
import { copyBytes } from "./memory";
import { sharedLength, Text, TextWriter } from "./text";

/** Bytes, unsigned LEB128 numbers and strings, as src/base/bytes.ts reads them. */
@unmanaged
export class ByteWriter extends List<u8> {
  constructor(capacity: i32 = 256) {
    super(capacity);
  }

  @inline varint(value: u32): void {
    this.reserve(5);
    let at = this.addressOf(this.length);
    let rest = value;
    for (; rest > 0x7f; rest >>= 7) store<u8>(at++, rest | 0x80);
    store<u8>(at, rest);
    this.length = i32(at + 1 - this.data);
  }

  uint32(value: u32): void {
    this.reserve(4);
    store<u32>(this.addressOf(this.length), value);
    this.length += 4;
  }

  bytes(start: usize, size: i32): void {
    this.reserve(size);
    copyBytes(this.addressOf(this.length), start, size);
    this.length += size;
  }

  @inline append(other: ByteWriter): void {
    this.bytes(other.data, other.length);
  }

  /** Writes how much `text` shares with the start of `base`, then its other units. */
  string(text: Text, base: Text): void {
    const shared = sharedLength(text, base);
    this.varint(shared);
    this.varint(text.length - shared);
    for (let i = shared; i < text.length; i++) this.varint(text[i]);
  }
}

@unmanaged
export class ByteReader {
  constructor(public at: usize) {}

  @inline byte(): i32 {
    return load<u8>(this.at++);
  }

  @inline varint(): i32 {
    let at = this.at;
    let byte: i32 = load<u8>(at++);
    let value = byte & 0x7f;
    for (let shift = 7; byte >= 0x80; shift += 7) {
      byte = load<u8>(at++);
      value |= (byte & 0x7f) << shift;
    }
    this.at = at;
    return value;
  }

  varintAt(at: usize): i32 {
    this.at = at;
    return this.varint();
  }

  /** Replaces what `into` has with the next string. */
  string(into: TextWriter, base: Text): void {
    const shared = this.varint();
    const length = shared + this.varint();
    into.length = 0;
    into.write(base);
    into.length = shared;
    while (into.length < length) into.push(u16(this.varint()));
  }
}
