// Reads a file of terms. format.ts has the format.
import { ByteReader } from "../../base/bytes.ts";
import { READ_AHEAD } from "../../index/table/format.ts";
import { parsedOnce } from "./files.ts";

export interface TermRow {
  key: string;
  /** It is 0 for a stem that has the very postings of its one form. */
  docFrequency: number;
  forms: string[];
  file: Uint8Array;
  /** Offsets in that file. */
  postings: number;
  positions: number;
  /** Set if the positions have a file of their own. */
  apart?: { name: string; length: number };
}

export const rowsIn = parsedOnce((file): TermRow[] => {
  const rows: TermRow[] = [];
  for (const reader = new ByteReader(file); reader.offset < file.length - READ_AHEAD; ) {
    const key = reader.string(rows.at(-1)?.key);
    const docFrequency = reader.varint();
    const forms = Array.from({ length: reader.varint() }, () => reader.string(key));
    const postingsLength = reader.varint();
    const postings = reader.offset;
    reader.offset += postingsLength;
    const head = reader.varint();
    const row: TermRow = { key, docFrequency, forms, file, postings, positions: reader.offset };
    if (head & 1) row.apart = { name: reader.string(), length: head >>> 1 };
    else reader.offset += head >>> 1;
    rows.push(row);
  }
  return rows;
});
