import type { Cell } from "../../document/document.ts";

/** Tracks the current row and column while nested tables are read. */
export class TableCellTracker {
  readonly #open: Cell[] = [];

  /** The current cell, or undefined outside tables. */
  get cell(): Cell | undefined {
    const cell = this.#open.at(-1);
    return cell && { ...cell };
  }

  enter(table: number): void {
    this.#open.push({ table, row: 0, column: 0 });
  }

  leave(): void {
    this.#open.pop();
  }

  advanceColumns(count = 1): void {
    const cell = this.#open.at(-1);
    if (cell) cell.column += count;
  }

  advanceRows(count = 1): void {
    const cell = this.#open.at(-1);
    if (!cell) return;
    cell.row += count;
    cell.column = 0;
  }
}
