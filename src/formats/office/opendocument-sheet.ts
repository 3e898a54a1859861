import type { BlockList, SheetCell } from "../../document/block-list.ts";
import { Unreadable } from "../../document/document.ts";
import { MAX_REPEATED_CELLS } from "../limits.ts";

/** More copies of a row add nothing to find, and a column that is filled to the end has a million. */
const MAX_ROW_COPIES = 100;

/**
 * Gathers the rows of OpenDocument sheets, which write equal cells and rows once, with a count. Every sheet ends in
 * millions of empty ones, so only those that are filled count.
 */
export class SheetRows {
  readonly #list: BlockList;
  #cells: SheetCell[] = [];
  #repeated = 0;

  constructor(list: BlockList) {
    this.#list = list;
  }

  addCell(column: number, text: string, count: number): void {
    if (text.trim() === "") return;
    this.#countRepeats(count - 1);
    for (let i = 0; i < count; i++) this.#cells.push([column + i, text]);
  }

  endRow(table: number, row: number, count: number): void {
    if (this.#cells.length === 0) return;
    this.#countRepeats(this.#cells.length * (count - 1));
    for (let i = 0; i < Math.min(count, MAX_ROW_COPIES); i++) this.#list.addRow(table, row + i, this.#cells);
    this.#cells = [];
  }

  #countRepeats(count: number): void {
    this.#repeated += count;
    if (this.#repeated > MAX_REPEATED_CELLS)
      throw new Unreadable("too-large", `it repeats its cells more than ${MAX_REPEATED_CELLS / 1e6} million times`);
  }
}
