import type { Cell } from "../../document/document.ts";

/** Follows a reader through tables, which may nest. */
export class CellPosition {
  readonly #open: Cell[] = [];

  /** Where the reader is now, if that is in a table. */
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

  passColumns(count = 1): void {
    const cell = this.#open.at(-1);
    if (cell) cell.column += count;
  }

  passRows(count = 1): void {
    const cell = this.#open.at(-1);
    if (!cell) return;
    cell.row += count;
    cell.column = 0;
  }
}
