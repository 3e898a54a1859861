// Word states formatting as lists of property modifiers, each a code and an operand ([MS-DOC] 2.2.5, "Sprm").
import type { DocFile } from "./doc-file.ts";

const CODES = {
  deleted: 0x0800,
  hidden: 0x083c,
  script: 0x2a48,
  font: 0x4a4f,
  style: 0x4600,
  outlineLevel: 0x2640,
  list: 0x460b,
  listLevel: 0x260a,
  inTable: 0x2416,
  endsRow: 0x2417,
  tableDepth: 0x6649,
  endsInnerCell: 0x244b,
  endsInnerRow: 0x244c,
};

/** The operands of the modifiers that matter to the text. */
export type Modifiers = Partial<typeof CODES>;

const NAMES_BY_CODE: Record<number, keyof Modifiers | undefined> = Object.fromEntries(
  Object.entries(CODES).map(([name, code]) => [code, name as keyof Modifiers]),
);
/** Word 6 has codes of one byte. Later versions still use them for a piece of text with a single modifier. */
export const NAMES_BY_SHORT_CODE: Record<number, keyof Modifiers | undefined> = {
  2: "style",
  24: "inTable",
  25: "endsRow",
  65: "deleted",
  92: "hidden",
  93: "font",
  104: "script",
};

/** The operand starts with a byte for its length. */
const COUNTED = -1;
/** By the top three bits of a code. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, COUNTED, 3];
/** Word 6 sorts a list by its codes, so those past the last that matters need not be known. */
const SHORT_CODES: [operandBytes: number, codes: number[]][] = [
  [0, [0, 83]],
  [
    1,
    [
      4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 24, 25, 65, 66, 67, 71, 75, 85, 86, 87, 88, 89, 90, 91, 92, 94, 98, 100, 102,
      104,
    ],
  ],
  [2, [2, 16, 17, 18, 19, 21, 22, 69, 72, 80, 93, 96, 97, 99, 101]],
  [3, [73, 95]],
  [4, [20, 70]],
  [COUNTED, [3, 12, 15, 23, 68, 74, 81, 82, 103]],
];
const SHORT_OPERAND_BYTES = new Map(SHORT_CODES.flatMap(([bytes, codes]) => codes.map((code) => [code, bytes])));
/** The one operand whose length takes two bytes. */
const TABLE_DEFINITION = 0xd608;
/** Its operand is the offset of more modifiers, in the data stream. */
const LONG_LIST = 0x6646;

export function readModifiers(list: Buffer, file: DocFile, mayRefer = true): Modifiers {
  const modifiers: Modifiers = {};
  const codeBytes = file.isWord6 ? 1 : 2;
  for (let at = codeBytes; at < list.length; ) {
    const code = list.readUIntLE(at - codeBytes, codeBytes);
    let length = file.isWord6 ? SHORT_OPERAND_BYTES.get(code) : OPERAND_BYTES[code >> 13];
    if (length === COUNTED) length = 1 + list[at] + (code === TABLE_DEFINITION ? 256 * (list[at + 1] ?? 0) : 0);
    if (length === undefined || at + length > list.length) break;
    const name = (file.isWord6 ? NAMES_BY_SHORT_CODE : NAMES_BY_CODE)[code];
    if (name) modifiers[name] = list.readUIntLE(at, length);
    else if (code === LONG_LIST && mayRefer) {
      const more = file.data.subarray(list.readUInt32LE(at));
      if (more.length >= 2)
        Object.assign(modifiers, readModifiers(more.subarray(2, 2 + more.readUInt16LE(0)), file, false));
    }
    at += length + codeBytes;
  }
  return modifiers;
}
