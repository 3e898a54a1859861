import { type Cell, type ListItem, MAX_LIST_DEPTH } from "../../document/document.ts";
import type { PageLayout } from "./layout.ts";

const MAX_COLUMN_SPAN = 1000;

interface Table {
  number: number;
  row: number;
  column: number;
  /** For each column, the first row that no cell above reaches into. */
  freeFrom: number[];
  /** It only arranges the page, and its cells mean nothing. */
  isLayout: boolean;
}

/** What a box lies in. Boxes that change nothing of it share their parent's. */
interface Place {
  depth: number;
  numbered: boolean;
  item?: { hasBegun: boolean };
  table?: Table;
  cell?: Cell;
}

/** The list item and the table cell that each box of a page lies in. */
export class Structure {
  readonly #places: Place[] = [{ depth: 0, numbered: false }];

  constructor({ boxes }: PageLayout) {
    let tables = 0;
    for (let i = 1; i < boxes.length; i++) {
      const { tag, attributes, parent } = boxes[i];
      let place = this.#places[parent];
      const { table } = place;
      switch (tag) {
        case "ul":
        case "ol":
        case "menu":
          place = {
            ...place,
            depth: Math.min(place.depth + 1, MAX_LIST_DEPTH),
            numbered: tag === "ol",
            item: undefined,
          };
          break;
        case "li":
          place = { ...place, item: { hasBegun: false } };
          break;
        case "table": {
          const isLayout = attributes.role === "presentation";
          place = {
            ...place,
            cell: undefined,
            table: { number: tables++, row: -1, column: 0, freeFrom: [], isLayout },
          };
          if (table) table.isLayout = true;
          break;
        }
        case "h1":
        case "h2":
          if (table && place.cell) table.isLayout = true;
          break;
        case "tr":
          if (table) {
            table.row++;
            table.column = 0;
          }
          break;
        case "td":
        case "th":
          if (table) place = { ...place, cell: nextCell(table, attributes.other.rowspan, attributes.other.colspan) };
      }
      this.#places.push(place);
    }
  }

  /** To be asked once for each block, in their order. */
  nextItem(box: number): ListItem | undefined {
    const { item, depth, numbered } = this.#places[box];
    if (!item) return undefined;
    const continued = item.hasBegun;
    item.hasBegun = true;
    return { depth: Math.max(1, depth), numbered, continued };
  }

  cellOf(box: number): Cell | undefined {
    const { table, cell } = this.#places[box];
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
