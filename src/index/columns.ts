import { packUint32s, unpackUint32s } from "../base/bytes.ts";
import type { BlobReader } from "./blobs.ts";
import { FIELD_COUNT } from "./field-format.ts";
import { LENGTHS } from "./fields.ts";

/** The values that a search needs of every document that it scores, by document. */
export interface Columns {
  /** The caller's own number for the document. */
  ids: Uint32Array;
  /** Milliseconds since 1970, or NaN. */
  dates: Float64Array;
  /** From 0 for worthless to 255 for sound. */
  qualities: Uint8Array;
  /** `FIELD_COUNT` length codes for each document. */
  lengths: Uint8Array;
  /** The length code of the count of its positions. */
  extents: Uint8Array;
}

export type ColumnBlobs = Record<keyof Columns, number>;

export function emptyColumns(docCount: number): Columns {
  return {
    ids: new Uint32Array(docCount),
    dates: new Float64Array(docCount),
    qualities: new Uint8Array(docCount),
    lengths: new Uint8Array(docCount * FIELD_COUNT),
    extents: new Uint8Array(docCount),
  };
}

export function copyRow(from: Columns, fromDoc: number, to: Columns, toDoc: number): void {
  to.ids[toDoc] = from.ids[fromDoc];
  to.dates[toDoc] = from.dates[fromDoc];
  to.qualities[toDoc] = from.qualities[fromDoc];
  to.extents[toDoc] = from.extents[fromDoc];
  to.lengths.set(from.lengths.subarray(fromDoc * FIELD_COUNT, (fromDoc + 1) * FIELD_COUNT), toDoc * FIELD_COUNT);
}

/** By field, the sum of the documents' lengths and the greatest of them. */
export function measureFields({ lengths }: Columns): { fieldTotals: number[]; fieldMaxima: number[] } {
  const fieldTotals = new Array<number>(FIELD_COUNT).fill(0);
  const fieldMaxima = [...fieldTotals];
  for (let i = 0; i < lengths.length; i++) {
    fieldTotals[i % FIELD_COUNT] += LENGTHS[lengths[i]];
    fieldMaxima[i % FIELD_COUNT] = Math.max(fieldMaxima[i % FIELD_COUNT], LENGTHS[lengths[i]]);
  }
  return { fieldTotals, fieldMaxima };
}

export function writeColumns(blobs: Uint8Array[], columns: Columns): ColumnBlobs {
  // Many sites date no page, so the column ends at the last date.
  const dated = columns.dates.subarray(0, columns.dates.findLastIndex((date) => !Number.isNaN(date)) + 1);
  const dates = new DataView(new ArrayBuffer(dated.byteLength));
  for (const [doc, date] of dated.entries()) dates.setFloat64(doc * 8, date, true);
  return {
    ids: blobs.push(packUint32s(columns.ids)) - 1,
    dates: blobs.push(new Uint8Array(dates.buffer)) - 1,
    qualities: blobs.push(columns.qualities) - 1,
    lengths: blobs.push(columns.lengths) - 1,
    extents: blobs.push(columns.extents) - 1,
  };
}

/** Each column is read when it is first used. */
export class StoredColumns implements Columns {
  readonly #read: BlobReader;
  readonly #blobs: ColumnBlobs;
  readonly #loaded: Partial<Columns> = {};

  constructor(read: BlobReader, blobs: ColumnBlobs) {
    this.#read = read;
    this.#blobs = blobs;
  }

  get ids(): Uint32Array {
    this.#loaded.ids ??= unpackUint32s(this.#read(this.#blobs.ids));
    return this.#loaded.ids;
  }

  get dates(): Float64Array {
    if (!this.#loaded.dates) {
      const bytes = this.#read(this.#blobs.dates);
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      const dates = new Float64Array(this.qualities.length).fill(Number.NaN);
      for (let doc = 0; doc < bytes.length / 8; doc++) dates[doc] = view.getFloat64(doc * 8, true);
      this.#loaded.dates = dates;
    }
    return this.#loaded.dates;
  }

  get qualities(): Uint8Array {
    this.#loaded.qualities ??= this.#read(this.#blobs.qualities);
    return this.#loaded.qualities;
  }

  get lengths(): Uint8Array {
    this.#loaded.lengths ??= this.#read(this.#blobs.lengths);
    return this.#loaded.lengths;
  }

  get extents(): Uint8Array {
    this.#loaded.extents ??= this.#read(this.#blobs.extents);
    return this.#loaded.extents;
  }
}
