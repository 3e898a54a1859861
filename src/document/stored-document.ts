/**
 * A document as it is stored. Its blocks are compressed in chunks, so that a snippet inflates one chunk of a long page.
 *
 *     length, JSON of the head   length, images   (count of blocks, length, blocks)*
 *
 * Counts and lengths are varints. Images are JSON in zlib's format. A chunk is, also in that format,
 *
 *     length of the rows   row*   each block's text and then its anchor, in UTF-8
 *     row   UTF-16 length of the text, bits, section   (length of the anchor) (page) (table, row, column)
 *
 * A section is 0 for none, else one more than the distance back to its block.
 */
import { deflateSync, inflateSync } from "node:zlib";
import { ByteReader, ByteWriter, packVarints } from "../base/bytes.ts";
import { partitionPoint } from "../base/collections.ts";
import type { Block, BlockKind, Document, DocumentHead, Image } from "./document.ts";

const CHUNK_CHARACTERS = 4096;
/** zlib clears its tables for every chunk, so small tables are faster. */
const DEFLATE_OPTIONS = { level: 1, windowBits: 13, memLevel: 6, chunkSize: 4000 };
const UTF8 = new TextDecoder();
const KINDS: readonly BlockKind[] = ["text", "heading", "definition", "lead", "code"];

// A block's bits, from the lowest: kind (3), linked, which of three things follow, heading level (3), numbered,
// continued, list depth (the rest).
const THREE_BITS = 7;
const LINKED = 1 << 3;
const HAS_ANCHOR = 1 << 4;
const HAS_PAGE = 1 << 5;
const HAS_CELL = 1 << 6;
const LEVEL_SHIFT = 7;
const NUMBERED = 1 << 10;
const CONTINUED = 1 << 11;
const DEPTH_SHIFT = 12;

export function encodeDocument({ blocks, images, ...head }: Document): Uint8Array {
  const out = new ByteWriter(4096);
  const write = (part: Uint8Array): void => {
    out.varint(part.length);
    out.bytes(part);
  };
  write(Buffer.from(JSON.stringify(head)));
  write(images.length > 0 ? deflateSync(JSON.stringify(images)) : new Uint8Array());
  const rows = new ByteWriter();
  for (let index = 0; index < blocks.length; ) {
    const first = index;
    let text = "";
    rows.length = 0;
    for (; index < blocks.length && text.length + rows.length < CHUNK_CHARACTERS; index++) {
      writeRow(rows, blocks[index], index);
      text += blocks[index].text + (blocks[index].anchor ?? "");
    }
    out.varint(index - first);
    write(deflateSync(Buffer.concat([packVarints([rows.length]), rows.view(), Buffer.from(text)]), DEFLATE_OPTIONS));
  }
  return out.take();
}

function writeRow(
  out: ByteWriter,
  { kind, text, anchor, section, linked, level = 0, item, cell, page }: Block,
  index: number,
): void {
  let bits = KINDS.indexOf(kind) | (linked ? LINKED : 0) | (level << LEVEL_SHIFT);
  bits |= (anchor === undefined ? 0 : HAS_ANCHOR) | (page === undefined ? 0 : HAS_PAGE) | (cell ? HAS_CELL : 0);
  if (item) bits |= (item.numbered ? NUMBERED : 0) | (item.continued ? CONTINUED : 0) | (item.depth << DEPTH_SHIFT);
  out.varint(text.length);
  out.varint(bits);
  out.varint(section === undefined ? 0 : index - section + 1);
  if (anchor !== undefined) out.varint(anchor.length);
  if (page !== undefined) out.varint(page);
  if (cell) for (const value of [cell.table, cell.row, cell.column]) out.varint(value);
}

function readChunk({ firstBlock, bytes }: Chunk): Block[] {
  const unpacked = inflateSync(bytes, { chunkSize: 2 * CHUNK_CHARACTERS });
  const rows = new ByteReader(new Uint8Array(unpacked.buffer, unpacked.byteOffset, unpacked.length));
  const end = rows.varint() + rows.offset;
  const all = unpacked.toString("utf8", end);
  const blocks: Block[] = [];
  for (let at = 0; rows.offset < end; ) {
    const text = all.slice(at, at + rows.varint());
    const bits = rows.varint();
    const sectionBack = rows.varint();
    at += text.length;
    const anchor = bits & HAS_ANCHOR ? all.slice(at, at + rows.varint()) : undefined;
    at += anchor?.length ?? 0;
    const depth = bits >> DEPTH_SHIFT;
    blocks.push({
      kind: KINDS[bits & THREE_BITS],
      text,
      anchor,
      section: sectionBack === 0 ? undefined : firstBlock + blocks.length - sectionBack + 1,
      linked: (bits & LINKED) !== 0,
      level: (bits >> LEVEL_SHIFT) & THREE_BITS || undefined,
      item: depth > 0 ? { depth, numbered: (bits & NUMBERED) !== 0, continued: (bits & CONTINUED) !== 0 } : undefined,
      page: bits & HAS_PAGE ? rows.varint() : undefined,
      cell: bits & HAS_CELL ? { table: rows.varint(), row: rows.varint(), column: rows.varint() } : undefined,
    });
  }
  return blocks;
}

interface Chunk {
  firstBlock: number;
  bytes: Uint8Array;
  blocks: Block[] | undefined;
}

/** Decodes each part of a stored document when it is first asked for. */
export class StoredDocument {
  readonly head: DocumentHead;
  readonly blockCount: number = 0;
  readonly #images: Uint8Array;
  readonly #chunks: Chunk[] = [];
  readonly #template: ReadonlySet<number>;

  /** `template` lists the indexes of the site's boilerplate blocks. The index `blockCount` means the description. */
  constructor(bytes: Uint8Array, template: readonly number[] = []) {
    const reader = new ByteReader(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
    this.head = JSON.parse(UTF8.decode(reader.bytes(reader.varint())));
    this.#images = reader.bytes(reader.varint());
    this.#template = new Set(template);
    while (!reader.done) {
      const firstBlock = this.blockCount;
      this.blockCount += reader.varint();
      this.#chunks.push({ firstBlock, bytes: reader.bytes(reader.varint()), blocks: undefined });
    }
    if (this.#template.has(this.blockCount)) this.head.description = "";
  }

  images(): Image[] {
    return this.#images.length > 0 ? JSON.parse(inflateSync(this.#images).toString()) : [];
  }

  /** The block, unless it is template or past the end. */
  block(index: number): Block | undefined {
    if (index >= this.blockCount || this.#template.has(index)) return undefined;
    const chunks = this.#chunks;
    const chunk = chunks[partitionPoint(chunks.length, (i) => chunks[i].firstBlock <= index) - 1];
    chunk.blocks ??= readChunk(chunk);
    return chunk.blocks[index - chunk.firstBlock];
  }

  /** The blocks from `first` on that are not template, with their indexes. */
  *entries(first = 0): Generator<[index: number, block: Block]> {
    for (let index = first; index < this.blockCount; index++) {
      const block = this.block(index);
      if (block) yield [index, block];
    }
  }

  /** Those that are not template. Each `section` is an index into this list. */
  blocks(): Block[] {
    const entries = [...this.entries()];
    if (this.#template.size === 0) return entries.map(([, block]) => block);
    const places = new Map(entries.map(([index], place) => [index, place]));
    return entries.map(([, block]) => ({ ...block, section: places.get(block.section ?? -1) }));
  }
}
