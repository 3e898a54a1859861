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
const LINKED = 8;

/** `sectionBack` is 0 for no section, else one more than the distance back to its block. */
type BlockRow = [text: string, kindAndFlags: number, sectionBack: number, anchor?: string];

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

function toRow({ kind, text, anchor, section, linked }: Block, index: number): BlockRow {
  const row: BlockRow = [
    text,
    KINDS.indexOf(kind) + (linked ? LINKED : 0),
    section === undefined ? 0 : index - section + 1,
  ];
  if (anchor !== undefined) row.push(anchor);
  return row;
}

function fromRow([text, kindAndFlags, sectionBack, anchor]: BlockRow, index: number): Block {
  const section = sectionBack === 0 ? undefined : index - sectionBack + 1;
  return { kind: KINDS[kindAndFlags % LINKED], text, anchor, section, linked: kindAndFlags >= LINKED };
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
