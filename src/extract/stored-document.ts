/**
 * A document as it is stored. Its blocks are compressed in chunks, so that a snippet inflates one chunk of a long page.
 *
 *     length, JSON of the head   length, images   (count of blocks, length, blocks)*
 *
 * Counts and lengths are varints. Images and blocks are JSON in zlib's format.
 */
import { deflateSync, inflateSync } from "node:zlib";
import { ByteReader, ByteWriter } from "../base/bytes.ts";
import { partitionPoint } from "../base/collections.ts";
import type { Block, BlockKind, Document, DocumentHead, Image } from "./document.ts";

const CHUNK_CHARACTERS = 8192;
const KINDS: readonly BlockKind[] = ["text", "heading", "definition", "lead", "code"];

// A block's bits, from the lowest: kind (3), linked, heading level (3), numbered, continued, list depth (the rest).
const THREE_BITS = 7;
const LINKED = 1 << 3;
const LEVEL_SHIFT = 4;
const NUMBERED = 1 << 7;
const CONTINUED = 1 << 8;
const DEPTH_SHIFT = 9;

/** What only some blocks have is told apart by its type: an anchor, a page, a cell. */
type Extra = string | number | [table: number, row: number, column: number];

/** `sectionBack` is 0 for no section, else one more than the distance back to its block. */
type BlockRow = [text: string, bits: number, sectionBack: number, ...extras: Extra[]];

export function encodeDocument({ blocks, images, ...head }: Document): Uint8Array {
  const out = new ByteWriter(4096);
  const write = (part: Uint8Array): void => {
    out.varint(part.length);
    out.bytes(part);
  };
  write(Buffer.from(JSON.stringify(head)));
  write(images.length > 0 ? deflateSync(JSON.stringify(images)) : new Uint8Array());
  for (let index = 0; index < blocks.length; ) {
    const rows: BlockRow[] = [];
    for (let size = 0; index < blocks.length && size < CHUNK_CHARACTERS; index++) {
      rows.push(toRow(blocks[index], index));
      size += blocks[index].text.length + 8;
    }
    out.varint(rows.length);
    write(deflateSync(JSON.stringify(rows), { level: 1 }));
  }
  return out.take();
}

function toRow({ kind, text, anchor, section, linked, level = 0, item, cell, page }: Block, index: number): BlockRow {
  let bits = KINDS.indexOf(kind) | (linked ? LINKED : 0) | (level << LEVEL_SHIFT);
  if (item) bits |= (item.numbered ? NUMBERED : 0) | (item.continued ? CONTINUED : 0) | (item.depth << DEPTH_SHIFT);
  const row: BlockRow = [text, bits, section === undefined ? 0 : index - section + 1];
  if (anchor !== undefined) row.push(anchor);
  if (page !== undefined) row.push(page);
  if (cell) row.push([cell.table, cell.row, cell.column]);
  return row;
}

function fromRow([text, bits, sectionBack, ...extras]: BlockRow, index: number): Block {
  const section = sectionBack === 0 ? undefined : index - sectionBack + 1;
  const block: Block = {
    kind: KINDS[bits & THREE_BITS],
    text,
    anchor: undefined,
    section,
    linked: (bits & LINKED) !== 0,
  };
  const level = (bits >> LEVEL_SHIFT) & THREE_BITS;
  const depth = bits >> DEPTH_SHIFT;
  if (level > 0) block.level = level;
  if (depth > 0) block.item = { depth, numbered: (bits & NUMBERED) !== 0, continued: (bits & CONTINUED) !== 0 };
  for (const extra of extras) {
    if (typeof extra === "string") block.anchor = extra;
    else if (typeof extra === "number") block.page = extra;
    else block.cell = { table: extra[0], row: extra[1], column: extra[2] };
  }
  return block;
}

interface Chunk {
  firstBlock: number;
  bytes: Uint8Array;
  rows?: BlockRow[];
}

/** Decodes each part of a stored document when it is first asked for. */
export class StoredDocument {
  readonly head: DocumentHead;
  readonly blockCount: number = 0;
  readonly #images: Uint8Array;
  readonly #chunks: Chunk[] = [];
  readonly #template: ReadonlySet<number>;

  /** `template` lists the blocks that are the site's and not this document's own. One past the last is the description. */
  constructor(bytes: Uint8Array, template: readonly number[] = []) {
    const reader = new ByteReader(bytes);
    this.head = JSON.parse(new TextDecoder().decode(reader.bytes(reader.varint())));
    this.#images = reader.bytes(reader.varint());
    this.#template = new Set(template);
    while (!reader.done) {
      const firstBlock = this.blockCount;
      this.blockCount += reader.varint();
      this.#chunks.push({ firstBlock, bytes: reader.bytes(reader.varint()) });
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
    chunk.rows ??= JSON.parse(inflateSync(chunk.bytes).toString()) as BlockRow[];
    return fromRow(chunk.rows[index - chunk.firstBlock], index);
  }

  /** The blocks from `first` on that are not template, with their indexes. */
  *entries(first = 0): Generator<[index: number, block: Block]> {
    for (let index = first; index < this.blockCount; index++) {
      const block = this.block(index);
      if (block) yield [index, block];
    }
  }

  blocks(): Block[] {
    return Array.from(this.entries(), ([, block]) => block);
  }
}
