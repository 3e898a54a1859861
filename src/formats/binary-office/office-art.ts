// The nested records of drawings ([MS-ODRAW]), which are also what all of a PowerPoint file is made of.
import { UnreadableDocumentError } from "../../document/document.ts";

const HEADER_BYTES = 8;
const CONTAINER_VERSION = 0xf;
const MAX_DEPTH = 100;
const PROPERTY = { length: 6, idMask: 0x3fff, isComplex: 0x8000 };
const WORD_ART_TEXT = 0xc0;
const ALTERNATIVE_TEXT = 0x381;

export const SHAPE_GROUP = 0xf003;
export const SHAPE = 0xf004;
const PROPERTY_TABLES = [0xf00b, 0xf122];

export interface ArtRecord {
  type: number;
  instance: number;
  isContainer: boolean;
  data: Buffer;
  /** Where the next record starts. */
  end: number;
}

export function recordAt(bytes: Buffer, at: number): ArtRecord {
  const first = bytes.readUInt16LE(at);
  const end = at + HEADER_BYTES + bytes.readUInt32LE(at + 4);
  return {
    type: bytes.readUInt16LE(at + 2),
    instance: first >> 4,
    isContainer: (first & 0xf) === CONTAINER_VERSION,
    data: bytes.subarray(at + HEADER_BYTES, end),
    end,
  };
}

export function* recordsIn(bytes: Buffer | undefined): Generator<ArtRecord> {
  for (let at = 0; bytes && at + HEADER_BYTES <= bytes.length; ) {
    const record = recordAt(bytes, at);
    yield record;
    at = record.end;
  }
}

/** The data of the first record of this type among `bytes`. */
export function childOf(bytes: Buffer | undefined, type: number): Buffer | undefined {
  for (const record of recordsIn(bytes)) if (record.type === type) return record.data;
  return undefined;
}

/** The outermost records that are `wanted`, at any depth. */
export function* descendantsOf(bytes: Buffer, wanted: (record: ArtRecord) => boolean, depth = 0): Generator<ArtRecord> {
  if (depth > MAX_DEPTH) throw new UnreadableDocumentError("too-large", `it nests deeper than ${MAX_DEPTH} records`);
  for (const record of recordsIn(bytes)) {
    if (wanted(record)) yield record;
    else if (record.isContainer) yield* descendantsOf(record.data, wanted, depth + 1);
  }
}

/** A shape's properties by their ids. The values that are too long for the table follow it, in the same order. */
export function propertiesOf(shape: Buffer | undefined): Map<number, number | Buffer> {
  const properties = new Map<number, number | Buffer>();
  for (const { type, instance: count, data } of recordsIn(shape)) {
    const tableEnd = count * PROPERTY.length;
    if (!PROPERTY_TABLES.includes(type) || tableEnd > data.length) continue;
    for (let at = 0, next = tableEnd; at < tableEnd; at += PROPERTY.length) {
      const [id, value] = [data.readUInt16LE(at), data.readUInt32LE(at + 2)];
      const isComplex = (id & PROPERTY.isComplex) !== 0;
      properties.set(id & PROPERTY.idMask, isComplex ? data.subarray(next, next + value) : value);
      if (isComplex) next += value;
    }
  }
  return properties;
}

/** A shape's WordArt and alternative text. Office fills in the latter with a picture's path, which is left out. */
export function labelsOf(shape: Buffer): string[] {
  const properties = propertiesOf(shape);
  return [WORD_ART_TEXT, ALTERNATIVE_TEXT]
    .map((id) => properties.get(id))
    .flatMap((value) => (typeof value === "object" ? value.toString("utf16le").split("\0", 1) : []))
    .filter((label) => !/^(?:[a-z]:\\|\\\\|\w+:\/\/)/i.test(label));
}
