// Writes and reads the chunks of a stored document. src/document/stored-document.ts has the format.
import { HAS_PAGE } from "../../src/document/block-format";
import { ByteReader, ByteWriter } from "../base/bytes";
import { List } from "../base/list";
import { compress } from "../base/lz4";
import { Span } from "../base/memory";
import { Text, TextWriter } from "../base/text";
import { decodeUtf8, writeUtf8 } from "../base/utf8";
import { Block } from "./block";

/** Larger chunks compress better, and a snippet must unpack a whole one. */
const CHUNK_CHARACTERS = 8192;

export function writeChunks(blocks: List<Block>): Span {
  const out = new ByteWriter(CHUNK_CHARACTERS);
  const rows = new ByteWriter();
  const texts = new TextWriter(2 * CHUNK_CHARACTERS);
  const plain = new ByteWriter(4 * CHUNK_CHARACTERS);
  for (let index = 0; index < blocks.length; ) {
    const first = index;
    rows.length = texts.length = plain.length = 0;
    for (; index < blocks.length && texts.length + rows.length < CHUNK_CHARACTERS; index++) {
      writeRow(rows, blocks[index], index);
      texts.write(blocks[index].text);
      texts.write(blocks[index].anchor);
    }
    plain.varint(rows.length);
    plain.append(rows);
    writeUtf8(plain, texts.view());
    const frame = compress(plain.span());
    out.varint(index - first);
    out.varint(frame.size);
    out.bytes(frame.start, frame.size);
  }
  return out.span();
}

function writeRow(out: ByteWriter, block: Block, index: i32): void {
  out.varint(block.text.length);
  out.varint(block.bits);
  out.varint(block.section < 0 ? 0 : index - block.section + 1);
  if (block.hasAnchor) out.varint(block.anchor.length);
  if (block.bits & HAS_PAGE) out.varint(block.page);
  if (!block.hasCell) return;
  out.varint(block.table);
  out.varint(block.row);
  out.varint(block.column);
}

/** Adds the blocks of an unpacked chunk. `firstIndex` is that of its first block in the document. */
export function readChunk(plain: Span, firstIndex: i32, blocks: List<Block>): void {
  const rows = new ByteReader(plain.start);
  const size = rows.varint();
  const end = rows.at + size;
  let at = decodeUtf8(new Span(end, plain.end)).start;
  for (let index = firstIndex; rows.at < end; index++) {
    const block = new Block(new Text(at, at + 2 * rows.varint()), rows.varint());
    block.index = index;
    const sectionBack = rows.varint();
    if (sectionBack > 0) block.section = index - sectionBack + 1;
    at = block.text.end;
    if (block.hasAnchor) {
      block.anchor = new Text(at, at + 2 * rows.varint());
      at = block.anchor.end;
    }
    if (block.bits & HAS_PAGE) block.page = rows.varint();
    if (block.hasCell) {
      block.table = rows.varint();
      block.row = rows.varint();
      block.column = rows.varint();
    }
    blocks.push(block);
  }
}
