import { entryOf } from "../base/collections.ts";
import type { Block } from "../document/document.ts";
import type { BlockListBuilder } from "./block-list.ts";

/**
 * Adds the blocks of one part of a file, which were read as a document of their own. Tables are renumbered. Anchors and
 * page numbers are dropped, since a URL's fragment cannot address them.
 */
export function appendBlocks(list: BlockListBuilder, blocks: readonly Block[]): void {
  const tables = new Map<number, number>();
  for (const { kind, text, linked, level, item, cell } of blocks) {
    const inFile = cell && { ...cell, table: entryOf(tables, cell.table, () => list.newTable()) };
    list.push({ kind, text, linked, level, item, cell: inFile });
  }
}
