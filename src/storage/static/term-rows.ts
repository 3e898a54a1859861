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
}

export const rowsIn = parsedOnce((file): TermRow[] => {
  const rows: TermRow[] = [];
  for (const reader = new ByteReader(file); reader.offset < file.length - READ_AHEAD; ) {
    const key = reader.string(rows.at(-1)?.key);
    const docFrequency = reader.varint();
    const forms = Array.from({ length: reader.varint() }, () => reader.string(key));
    rows.push({ key, docFrequency, forms, file, postings: skipRun(reader), positions: skipRun(reader) });
  }
  return rows;
});

/** Passes over a length and so many bytes. Returns where those start. */
function skipRun(reader: ByteReader): number {
  const length = reader.varint();
  reader.offset += length;
  return reader.offset - length;
}
