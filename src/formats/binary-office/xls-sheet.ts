// The cells of a sheet, and the text of its comments, text boxes and charts ([MS-XLS] 2.1.7.20.5).
import { entryOf } from "../../base/collections.ts";
import type { BlockListBuilder, SheetCell } from "../block-list.ts";
import { type BiffRecord, StringCursor } from "./xls-records.ts";
import type { XlsWorkbook } from "./xls-workbook.ts";

/** A digit ends the name of a record that only that version has. */
const RECORD = {
  integer2: 0x02,
  number2: 0x03,
  label2: 0x04,
  formula: 0x06,
  formulaText2: 0x07,
  note: 0x1c,
  packedNumbers: 0xbd,
  richLabel: 0xd6,
  sharedLabel: 0xfd,
  textBox: 0x1b6,
  number: 0x203,
  label: 0x204,
  boolean: 0x205,
  formula3: 0x206,
  formulaText: 0x207,
  packedNumber: 0x27e,
  formula4: 0x406,
  chartText: 0x100d,
};
/** A cell's record has its row, its column, its style, and then its value. Excel 2 has one more byte for the style. */
const CELL = { column: 2, style: 4, value: 6, value2: 7 };
/** A formula's result is a number, unless it ends in two bytes of 0xff and starts with one of these. */
const RESULT = { text: 0, boolean: 1, error: 2 };
const ERRORS: Record<number, string | undefined> = {
  0: "#NULL!",
  7: "#DIV/0!",
  15: "#VALUE!",
  23: "#REF!",
  29: "#NAME?",
  36: "#NUM!",
  42: "#N/A",
};
const TEXT_BOX_LENGTH = 10;
const scratch = Buffer.alloc(8);

export class XlsSheet {
  readonly #workbook: XlsWorkbook;
  readonly #rows = new Map<number, SheetCell[]>();
  readonly #attached = new Set<string>();
  /** The formula whose text comes in a record of its own. */
  #formula: Buffer | undefined;

  constructor(workbook: XlsWorkbook) {
    this.#workbook = workbook;
  }

  takeCell(record: BiffRecord): void {
    const { type, data } = record;
    const workbook = this.#workbook;
    if (type === RECORD.sharedLabel) this.#set(data, workbook.strings[data.readUInt32LE(CELL.value)] ?? "");
    else if (type === RECORD.number) this.#setNumber(data, data.readDoubleLE(CELL.value));
    else if (type === RECORD.packedNumber) this.#setNumber(data, unpack(data.readInt32LE(CELL.value)));
    else if (type === RECORD.packedNumbers) {
      // Each cell has a style and a number, and the last column ends the record.
      for (let at = CELL.style, i = 0; at + 8 <= data.length; at += 6, i++)
        this.#set(data, workbook.number(unpack(data.readInt32LE(at + 2)), data.readUInt16LE(at)), i);
    } else if (type === RECORD.label || type === RECORD.richLabel)
      this.#set(data, workbook.text(record, CELL.value, 2));
    else if (type === RECORD.boolean) this.#set(data, logical(data[CELL.value], data[CELL.value + 1] === 1));
    else if (type === RECORD.formula || type === RECORD.formula3 || type === RECORD.formula4) this.#takeFormula(data);
    else if ((type === RECORD.formulaText || type === RECORD.formulaText2) && this.#formula) {
      this.#set(this.#formula, workbook.text(record, 0, type === RECORD.formulaText ? 2 : 1));
      this.#formula = undefined;
    } else if (type === RECORD.label2) this.#set(data, workbook.text(record, CELL.value2, 1));
    else if (type === RECORD.number2) this.#setNumber(data, data.readDoubleLE(CELL.value2));
    else if (type === RECORD.integer2) this.#setNumber(data, data.readUInt16LE(CELL.value2));
  }

  takeAttached(record: BiffRecord): void {
    const { type, data, continued } = record;
    if (type === RECORD.chartText) this.#attached.add(this.#workbook.text(record, 2, 1));
    else if (type === RECORD.note && this.#workbook.version < 8) this.#attached.add(this.#workbook.text(record, 4, 2));
    else if (type === RECORD.textBox && continued.length > 0)
      this.#attached.add(new StringCursor(continued, 0).unicode(data.readUInt16LE(TEXT_BOX_LENGTH)));
  }

  addTo(list: BlockListBuilder): void {
    const table = list.newTable();
    // Programs other than Excel write cells in any order.
    for (const [row, cells] of [...this.#rows].sort(([a], [b]) => a - b))
      list.addRow(
        table,
        row,
        cells.sort(([a], [b]) => a - b),
      );
    for (const text of this.#attached) list.add(text);
  }

  #takeFormula(cell: Buffer): void {
    const result = cell.subarray(this.#workbook.version === 2 ? CELL.value2 : CELL.value);
    if (result.readUInt16LE(6) !== 0xffff) this.#setNumber(cell, result.readDoubleLE(0));
    else if (result[0] === RESULT.text) this.#formula = cell;
    else if (result[0] <= RESULT.error) this.#set(cell, logical(result[2], result[0] !== RESULT.boolean));
  }

  #setNumber(cell: Buffer, value: number): void {
    this.#set(cell, this.#workbook.number(value, cell.readUInt16LE(CELL.style)));
  }

  #set(cell: Buffer, text: string, columnsOn = 0): void {
    entryOf(this.#rows, cell.readUInt16LE(0), () => []).push([cell.readUInt16LE(CELL.column) + columnsOn, text]);
  }
}

function logical(value: number, isError: boolean): string {
  return isError ? (ERRORS[value] ?? "") : value ? "TRUE" : "FALSE";
}

/** An "RK number" is an integer if bit 1 is set, and else the top 30 bits of a double. Bit 0 divides it by 100. */
function unpack(packed: number): number {
  scratch.writeInt32LE(packed & ~3, 4);
  const value = packed & 2 ? packed >> 2 : scratch.readDoubleLE(0);
  return packed & 1 ? value / 100 : value;
}
