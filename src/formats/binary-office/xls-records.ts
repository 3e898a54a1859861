// The records of a workbook, and their strings ([MS-XLS] 2.1.4 and 2.5.293).
import { decodeCodePage } from "../office/code-pages.ts";

const HEADER_BYTES = 4;
const CONTINUE = 0x3c;
const STRING_FLAG = { isWide: 0x1, hasPhonetics: 0x4, hasRuns: 0x8 };
const RUN_BYTES = 4;

export interface BiffRecord {
  type: number;
  /** In the stream. */
  offset: number;
  data: Buffer;
  /** The data of the CONTINUE records after it, as a record holds at most some 8 KB. */
  continued: Buffer[];
}

export function* biffRecords(stream: Buffer): Generator<BiffRecord> {
  let record: BiffRecord | undefined;
  for (let offset = 0; offset + HEADER_BYTES <= stream.length; ) {
    const type = stream.readUInt16LE(offset);
    const end = offset + HEADER_BYTES + stream.readUInt16LE(offset + 2);
    const data = stream.subarray(offset + HEADER_BYTES, end);
    if (type === CONTINUE) record?.continued.push(data);
    else {
      if (record) yield record;
      record = { type, offset, data, continued: [] };
    }
    offset = end;
  }
  if (record) yield record;
}

/** Reads strings from the data of a record and its continuations. */
export class StringCursor {
  readonly #parts: readonly Buffer[];
  #part = 0;
  #at: number;

  constructor(parts: readonly Buffer[], at: number) {
    this.#parts = parts;
    this.#at = at;
  }

  get isAtEnd(): boolean {
    this.#skip(0);
    return this.#at >= this.#parts[this.#part].length;
  }

  number(bytes: number): number {
    this.#skip(0);
    this.#at += bytes;
    return this.#parts[this.#part].readUIntLE(this.#at - bytes, bytes);
  }

  /** A string from before Excel 97. */
  bytes(length: number, codePage: number): string {
    const rest = Buffer.concat(this.#parts.slice(this.#part)).subarray(this.#at);
    return decodeCodePage(rest.subarray(0, length), codePage);
  }

  /** A string that starts with its flags. Its formatting and its phonetic reading follow it, and are skipped. */
  unicode(length: number): string {
    if (this.isAtEnd) return "";
    let flags = this.number(1);
    const runs = flags & STRING_FLAG.hasRuns ? this.number(2) : 0;
    const phoneticBytes = flags & STRING_FLAG.hasPhonetics ? this.number(4) : 0;
    let text = "";
    for (;;) {
      const width = flags & STRING_FLAG.isWide ? 2 : 1;
      const part = this.#parts[this.#part];
      const end = Math.min(part.length, this.#at + (length - text.length) * width);
      text += part.toString(width === 2 ? "utf16le" : "latin1", this.#at, end);
      this.#at = end;
      if (text.length >= length || this.isAtEnd) break;
      // A string that goes on in the next record states its width anew.
      flags = this.number(1);
    }
    this.#skip(runs * RUN_BYTES + phoneticBytes);
    return text;
  }

  #skip(bytes: number): void {
    this.#at += bytes;
    while (this.#at >= this.#parts[this.#part].length && this.#part + 1 < this.#parts.length)
      this.#at -= this.#parts[this.#part++].length;
  }
}
