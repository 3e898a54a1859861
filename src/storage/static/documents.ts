// A bundle's URLs and outlines. format.ts has the format.
import { ByteReader, packVarints, unpackVarints } from "../../base/bytes.ts";
import { partitionPoint } from "../../base/collections.ts";
import { Outline } from "../../index/outline.ts";
import type { DocumentRow } from "../../index/outline-cache.ts";
import { SKETCH_BYTES } from "../../index/outline-format.ts";
import type { KeyCursor } from "../../index/segment.ts";
import { blockKey, docOf, type FileList, fileOf } from "./file-list.ts";
import { type FileLoader, parsedOnce } from "./files.ts";

/** Zeros read as an outline with no labels and no traits. */
const BLANK_RECORD = new Uint8Array(2 * SKETCH_BYTES);

const outlinesIn = parsedOnce((file): DocumentRow[] => {
  const rows: DocumentRow[] = [];
  for (const reader = new ByteReader(file); !reader.done; ) {
    const key = reader.string(rows.at(-1)?.key);
    rows.push({ key, outline: outlineOf(reader.bytes(reader.varint())) });
  }
  return rows;
});

const urlsIn = parsedOnce((file): string[] => {
  const urls: string[] = [];
  for (const reader = new ByteReader(file); !reader.done; ) urls.push(reader.string(urls.at(-1)));
  return urls;
});

function outlineOf(record: Uint8Array): Outline {
  return new Outline(new ByteReader(record), record.length);
}

/** Stands for a document's URL in a round that lacks its file. */
function placeholderUrl(row: number): string {
  return `lacking:${row}`;
}

/** `places` has each document's place among the outlines. Each is stored as its step from the one before, in zigzag code. */
export function packPlaces(places: readonly number[]): Uint8Array {
  const steps = places.map((place, doc) => place - (places[doc - 1] ?? 0));
  return packVarints(steps.map((step) => (step << 1) ^ (step >> 31)));
}

export function unpackPlaces(bytes: Uint8Array): number[] {
  let place = 0;
  return unpackVarints(bytes).map((code) => (place += (code >>> 1) ^ -(code & 1)));
}

/** The row of the document that has this place among the outlines. */
export function documentRow(files: FileList<number>, loader: FileLoader, place: number): DocumentRow {
  const index = fileOf(files, blockKey(place));
  const file = loader.get(files.names[index]);
  if (!file) return { key: placeholderUrl(place), outline: outlineOf(BLANK_RECORD) };
  return outlinesIn(file)[place - docOf(files.firstKeys[index])];
}

/** Over the file of all URLs, which only a filter, a pin or a page's translations need. */
export class UrlListCursor implements KeyCursor {
  row = -1;
  readonly #urls: readonly string[];

  /** `file` is undefined in a round that lacks it. */
  constructor(file: Uint8Array | undefined) {
    this.#urls = file ? urlsIn(file) : [];
  }

  moveTo(row: number): { key: string } {
    this.row = row;
    return { key: this.#urls[row] ?? placeholderUrl(row) };
  }

  find(url: string): boolean {
    const urls = this.#urls;
    this.row = partitionPoint(urls.length, (i) => urls[i] < url);
    return urls[this.row] === url;
  }
}
