import { type Block, type Cell, type ListItem, MAX_HEADING_LEVEL, MAX_LIST_DEPTH } from "../../document/document.ts";
import type { PageLayout } from "./layout.ts";

const MAX_COLUMN_SPAN = 1000;

interface Table {
  number: number;
  row: number;
  column: number;
  /** For each column, the first row that is not covered by a `rowspan` from above. */
  freeFrom: number[];
  /** Whether the table is used for page layout and not for data. */
  isLayout: boolean;
}

/** The list and table around a box. Other kinds of box share their parent's object. */
interface Ancestry {
  depth: number;
  numbered: boolean;
  item?: { hasBegun: boolean };
  table?: Table;
  cell?: Cell;
}

/** The list item and the table cell that each box of a page lies in. */
class ListAndTableLookup {
  readonly #ancestries: Ancestry[] = [{ depth: 0, numbered: false }];

  constructor({ boxes }: PageLayout) {
    let tables = 0;
    for (let i = 1; i < boxes.length; i++) {
      const { tag, attributes, parent } = boxes[i];
      let ancestry = this.#ancestries[parent];
      const { table } = ancestry;
      switch (tag) {
        case "ul":
        case "ol":
        case "menu":
          ancestry = {
            ...ancestry,
            depth: Math.min(ancestry.depth + 1, MAX_LIST_DEPTH),
            numbered: tag === "ol",
            item: undefined,
          };
          break;
        case "li":
          ancestry = { ...ancestry, item: { hasBegun: false } };
          break;
        case "table": {
          const isLayout = attributes.role === "presentation";
          ancestry = {
            ...ancestry,
            cell: undefined,
            table: { number: tables++, row: -1, column: 0, freeFrom: [], isLayout },
          };
          if (table) table.isLayout = true;
          break;
        }
        case "h1":
        case "h2":
          if (table && ancestry.cell) table.isLayout = true;
          break;
        case "tr":
          if (table) {
            table.row++;
            table.column = 0;
          }
          break;
        case "td":
        case "th":
          if (table)
            ancestry = { ...ancestry, cell: nextCell(table, attributes.other.rowspan, attributes.other.colspan) };
      }
      this.#ancestries.push(ancestry);
    }
  }

  /** Call once for each block, in document order: only an item's first block is not `continued`. */
  nextItem(box: number): ListItem | undefined {
    const { item, depth, numbered } = this.#ancestries[box];
    if (!item) return undefined;
    const continued = item.hasBegun;
    item.hasBegun = true;
    return { depth: Math.max(1, depth), numbered, continued };
  }

  cellOf(box: number): Cell | undefined {
    const { table, cell } = this.#ancestries[box];
    return table?.isLayout ? undefined : cell;
  }
}

function nextCell(table: Table, rowSpan: string | undefined, columnSpan: string | undefined): Cell {
  const { freeFrom } = table;
  const row = Math.max(0, table.row);
  while (table.column < freeFrom.length && freeFrom[table.column] > row) table.column++;
  const { column } = table;
  table.column += columnSpan ? Math.min(Math.max(1, Number.parseInt(columnSpan, 10) || 1), MAX_COLUMN_SPAN) : 1;
  if (rowSpan) {
    for (let i = column; i < Math.min(table.column, MAX_COLUMN_SPAN); i++) freeFrom[i] = row + Number(rowSpan);
  }
  return { table: table.number, row, column };
}

/** Converts the text of the `kept` boxes to blocks. A block's section is the nearest heading or term with an anchor. */
export function toBlocks(layout: PageLayout, kept: readonly boolean[]): Block[] {
  const { blocks: all, boxes } = layout;
  const structure = new ListAndTableLookup(layout);
  const blocks: Block[] = [];
  const indexes = new Map<number, number>();
  // The stack of enclosing headings, each with the section that the text under it belongs to.
  const open: { level: number; section: number | undefined }[] = [];
  for (const [rawIndex, { kind, text, anchor, level, term, linkLength, box }] of all.entries()) {
    if (!kept[box]) continue;
    const own = anchor === undefined ? undefined : blocks.length;
    if (kind === "heading") {
      while ((open.at(-1)?.level ?? 0) >= level) open.pop();
      open.push({ level, section: own ?? open.at(-1)?.section });
    }
    if (kind === "definition") indexes.set(rawIndex, blocks.length);
    const ofTerm = kind === "heading" ? undefined : blocks[indexes.get(term) ?? -1]?.section;
    const ofHeading = open.at(-1)?.section;
    const section = own ?? (ofTerm !== undefined && ofTerm > (ofHeading ?? -1) ? ofTerm : ofHeading);
    const flow = boxes[box].tag === "p" || boxes[box].tag === "li" ? boxes[box].parent : undefined;
    blocks.push({
      kind,
      text,
      anchor,
      section,
      linked: linkLength * 2 > text.length,
      flow,
      level: kind === "heading" ? Math.max(1, Math.min(Math.trunc(level), MAX_HEADING_LEVEL)) : undefined,
      item: structure.nextItem(box),
      cell: structure.cellOf(box),
    });
  }
  return blocks;
}
