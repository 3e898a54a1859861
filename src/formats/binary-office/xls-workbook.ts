// What all sheets of a workbook share ([MS-XLS] 2.1.7.20.3, "Globals Substream").
import { codePageOfCharset, SYMBOLS, WESTERN } from "../office/code-pages.ts";
import { compileFormat, type NumberFormat } from "../office/number-format.ts";
import { builtInFormat, EPOCHS, formatNumber } from "../office/xlsx-numbers.ts";
import { type BiffRecord, StringCursor } from "./xls-records.ts";

const RECORD = {
  dateSystem: 0x22,
  font: 0x31,
  codePage: 0x42,
  sheet: 0x85,
  sharedStrings: 0xfc,
  cellStyle: 0xe0,
  cellStyle3: 0x243,
  cellStyle4: 0x443,
  format: 0x41e,
  format3: 0x1e,
};
const FONT_CHARSET = 12;

export class XlsWorkbook {
  /** The version of the format: 8 since Excel 97, 5 for Excel 5 and 95, and before that Excel's own. */
  readonly version: number;
  readonly strings: string[] = [];
  /** In the order of their tabs, with the offset at which each starts. */
  readonly sheets: { offset: number; name: string }[] = [];
  readonly #formats = new Map<number, NumberFormat>();
  readonly #formatOfStyle: number[] = [];
  #epoch = EPOCHS.usual;
  #codePage = WESTERN;

  constructor(version: number) {
    this.version = version;
  }

  take(record: BiffRecord): void {
    const { type, data } = record;
    if (type === RECORD.dateSystem) this.#epoch = data[0] === 1 ? EPOCHS.from1904 : EPOCHS.usual;
    else if (type === RECORD.codePage) this.#codePage = data.readUInt16LE(0);
    else if (type === RECORD.font && this.version === 5) this.#takeCharset(data[FONT_CHARSET]);
    else if (type === RECORD.sheet) this.sheets.push({ offset: data.readUInt32LE(0), name: this.text(record, 6, 1) });
    else if (type === RECORD.cellStyle) this.#formatOfStyle.push(data.readUInt16LE(2));
    else if (type === RECORD.cellStyle3 || type === RECORD.cellStyle4) this.#formatOfStyle.push(data[1]);
    else if (type === RECORD.format || type === RECORD.format3) {
      const id = this.version >= 5 ? data.readUInt16LE(0) : this.#formats.size;
      const code = this.text(record, type === RECORD.format ? 2 : 0, this.version === 8 ? 2 : 1);
      this.#formats.set(id, compileFormat(code));
    } else if (type === RECORD.sharedStrings) {
      // Some programs get the count wrong, so the strings are read until they end.
      const cursor = new StringCursor([data, ...record.continued], 8);
      while (!cursor.isAtEnd) this.strings.push(cursor.unicode(cursor.number(2)));
    }
  }

  /** The string whose length is at `at`, in `lengthBytes` bytes. */
  text({ data, continued }: BiffRecord, at: number, lengthBytes: number): string {
    const cursor = new StringCursor([data, ...continued], at);
    const length = cursor.number(lengthBytes);
    return this.version === 8 ? cursor.unicode(length) : cursor.bytes(length, this.#codePage);
  }

  /** The number as a cell of this style shows it. */
  number(value: number, style: number): string {
    const id = this.#formatOfStyle[style];
    return formatNumber(String(value), this.#formats.get(id) ?? builtInFormat(id), this.#epoch);
  }

  /** A Western Excel 95 states its own code page, even if the text is typed in a font for another. */
  #takeCharset(charset: number): void {
    const codePage = codePageOfCharset(charset) ?? WESTERN;
    if (this.#codePage === WESTERN && codePage !== SYMBOLS && codePage >= 874 && codePage < 10000)
      this.#codePage = codePage;
  }
}
