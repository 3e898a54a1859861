// Word's piece table says where each stretch of the text lies ([MS-DOC] 2.9.38, "Clx"). A fast save appends what is
// new, and leaves what was deleted in the file, so only this table tells the one from the other.
import { checkSize } from "../limits.ts";
import { damaged } from "../office/zip.ts";
import type { DocFile } from "./doc-file.ts";
import { type Modifiers, NAMES_BY_SHORT_CODE, readModifiers } from "./doc-modifiers.ts";

const MODIFIER_LIST = 1;
const PIECE_TABLE = 2;
const DESCRIPTOR_BYTES = 8;
/** Set in the offset of a piece with one byte for each character. That offset is then doubled. */
const IS_COMPRESSED = 0x4000_0000;

export interface Piece {
  /** Character positions. */
  start: number;
  end: number;
  /** In the main stream. */
  offset: number;
  characterBytes: 1 | 2;
  /** What a fast save has changed. */
  modifiers: Modifiers;
}

export function readPieces(file: DocFile): Piece[] {
  const length = file.stories[file.stories.length - 1].end;
  const { start: offset, isInPieces, isUnicode } = file.word6Text;
  const pieces: Piece[] =
    file.isWord6 && !isInPieces
      ? [{ start: 0, end: length, offset, characterBytes: isUnicode ? 2 : 1, modifiers: {} }]
      : listedPieces(file);
  for (const { start, end, offset, characterBytes } of pieces)
    if (end < start || (start < length && offset + (Math.min(end, length) - start) * characterBytes > file.main.length))
      throw damaged("its text lies outside the file");
  checkSize(Math.min(length, pieces.at(-1)?.end ?? 0), 0);
  return pieces;
}

function listedPieces(file: DocFile): Piece[] {
  const part = file.part("pieces");
  const lists: Modifiers[] = [];
  let at = 0;
  for (; part[at] === MODIFIER_LIST; at += 3 + part.readUInt16LE(at + 1))
    lists.push(readModifiers(part.subarray(at + 3, at + 3 + part.readUInt16LE(at + 1)), file));
  if (part[at] !== PIECE_TABLE) throw damaged("its table of text is missing");
  // The table has each piece's start and the last one's end, and then a descriptor for each.
  const table = part.subarray(at + 5, at + 5 + part.readUInt32LE(at + 1));
  const count = Math.floor((table.length - 4) / (4 + DESCRIPTOR_BYTES));
  return Array.from({ length: count }, (_, i): Piece => {
    const descriptor = 4 * (count + 1) + i * DESCRIPTOR_BYTES;
    const offset = table.readUInt32LE(descriptor + 2);
    const isCompressed = (offset & IS_COMPRESSED) !== 0;
    return {
      start: table.readUInt32LE(4 * i),
      end: table.readUInt32LE(4 * (i + 1)),
      offset: isCompressed ? (offset - IS_COMPRESSED) >>> 1 : offset,
      characterBytes: isCompressed || (file.isWord6 && !file.word6Text.isUnicode) ? 1 : 2,
      modifiers: modifiersOf(table.readUInt16LE(descriptor + 6), lists),
    };
  });
}

/** The lowest bit says whether the rest is the index of a list, or a short code and its operand. */
function modifiersOf(value: number, lists: readonly Modifiers[]): Modifiers {
  if (value & 1) return lists[value >> 1] ?? {};
  const name = NAMES_BY_SHORT_CODE[(value & 0xff) >> 1];
  return name ? { [name]: value >> 8 } : {};
}
