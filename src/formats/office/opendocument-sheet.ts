import { UnreadableDocumentError } from "../../document/document.ts";
import type { BlockListBuilder, SheetCell } from "../block-list.ts";
import { MAX_REPEATED_CELLS } from "../limits.ts";

/** Further copies of a row add nothing to search for, and a column filled to the end has a million. */
const MAX_ROW_COPIES = 100;

/**
 * Collects the rows of OpenDocument sheets, where repeated cells and rows are stored once with a count. Every sheet
 * ends in millions of empty repeats, so only filled cells count towards the limit.
 */
export class SheetRowCollector {
  readonly #list: BlockListBuilder;
  #cells: SheetCell[] = [];
  #repeated = 0;

  constructor(list: BlockListBuilder) {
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
      throw new UnreadableDocumentError(
        "too-large",
        `it repeats its cells more than ${MAX_REPEATED_CELLS / 1e6} million times`,
      );
  }
}
