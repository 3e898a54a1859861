import { sumOf } from "../base/collections.ts";
import { MAX_HEADING_LEVEL, MAX_LIST_DEPTH } from "../document/block-format.ts";
import type { Block, Cell, ListItem } from "../document/document.ts";
import { oneLine } from "../document/plain-text.ts";
import { checkSize } from "./limits.ts";

/** Past this many empty cells, a row goes on in a new block. */
const MAX_EMPTY_CELLS = 16;

export interface BlockProperties {
  /** Above 0 for a heading. */
  level?: number;
  item?: ListItem;
  cell?: Cell;
  page?: number;
}

export type SheetCell = [column: number, text: string];

/** Collects a document's blocks, assigns each to the section of the preceding heading, and enforces the size limits. */
export class BlockListBuilder {
  readonly blocks: Block[] = [];
  #characters = 0;
  #section: number | undefined;
  #tables = 0;

  /** Returns false, and adds nothing, if the text is blank. */
  add(raw: string, { level = 0, item, cell, page }: BlockProperties = {}): boolean {
    const text = oneLine(raw);
    if (text === "") return false;
    if (level >= 1) {
      this.push({ kind: "heading", text, level: Math.min(Math.trunc(level), MAX_HEADING_LEVEL), cell, page });
    } else {
      const depth = Math.max(1, Math.min(item?.depth || 1, MAX_LIST_DEPTH));
      this.push({ kind: "text", text, item: item && { ...item, depth }, cell, page });
    }
    return true;
  }

  /** `cells` are in the order of their columns. */
  addRow(table: number, row: number, cells: readonly SheetCell[]): void {
    // Many cells may share one long string, which costs nothing until they are joined.
    checkSize(this.#characters + sumOf(cells, ([, text]) => text.length), 0);
    let parts: string[] = [];
    let first = 0;
    const flush = (): void => {
      if (parts.length > 0) this.push({ kind: "text", text: parts.join("\t"), cell: { table, row, column: first } });
      parts = [];
    };
    for (const [column, raw] of cells) {
      const text = oneLine(raw);
      if (text === "") continue;
      if (column - first - parts.length > MAX_EMPTY_CELLS) flush();
      if (parts.length === 0) first = column;
      while (first + parts.length < column) parts.push("");
      parts.push(text);
    }
    flush();
  }

  /** Adds a block whose text is already normalised. */
  push(block: Block): void {
    this.#characters += block.text.length;
    checkSize(this.#characters, this.blocks.length + 1);
    if (block.kind === "heading") this.#section = this.blocks.length;
    block.section = this.#section;
    this.blocks.push(block);
  }

  /** The following blocks belong to no section, until the next heading. */
  endSection(): void {
    this.#section = undefined;
  }

  /** Allocates a table number that is unique in the document. */
  newTable(): number {
    return this.#tables++;
  }
}
