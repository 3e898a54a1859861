import { CONTINUED, DEPTH_SHIFT, HAS_CELL, MAX_LIST_DEPTH, NUMBERED } from "../../src/document/block-format";
import { List } from "../base/list";
import { Block } from "../document/block";
import { Element } from "./element";
import { Box, PageLayout } from "./layout";
import { Attr, Tag } from "./names";
import { integerIn } from "./rules";

const MAX_COLUMN_SPAN = 1000;

@unmanaged
class Table {
  row: i32 = -1;
  column: i32 = 0;
  /** For each column, the first row that is not covered by a `rowspan` from above. */
  private readonly freeFrom: List<i32> = new List<i32>(0);

  constructor(
    readonly number: i32,
    /** Whether the table is used for page layout and not for data. */
    public isLayout: bool,
  ) {}

  nextCell(element: Element): Cell {
    const freeFrom = this.freeFrom;
    const row = max(0, this.row);
    while (this.column < freeFrom.length && freeFrom[this.column] > row) this.column++;
    const cell = new Cell(row, this.column);
    this.column += min(max(1, element.judge(Attr.COLSPAN, integerIn)), MAX_COLUMN_SPAN);
    const rowSpan = element.judge(Attr.ROWSPAN, integerIn);
    if (rowSpan > 0) freeFrom.extendTo(min(this.column, MAX_COLUMN_SPAN));
    for (let i = cell.column; rowSpan > 0 && i < min(this.column, MAX_COLUMN_SPAN); i++) freeFrom[i] = row + rowSpan;
    return cell;
  }
}

@unmanaged
class Cell {
  constructor(
    readonly row: i32,
    readonly column: i32,
  ) {}
}

@unmanaged
class ListItem {
  hasBegun: bool = false;
}

/** The list and table around a box. Other kinds of box share their parent's object. */
@unmanaged
class Ancestry {
  depth: i32 = 0;
  isNumbered: bool = false;
  item: ListItem | null = null;
  table: Table | null = null;
  cell: Cell | null = null;

  copy(): Ancestry {
    const copy = new Ancestry();
    memory.copy(changetype<usize>(copy), changetype<usize>(this), offsetof<Ancestry>());
    return copy;
  }
}

/** The list item and the table cell that each box of a page lies in. */
@unmanaged
export class ListAndTableLookup {
  private readonly ancestries: List<Ancestry>;
  private tableCount: i32 = 0;

  constructor(layout: PageLayout) {
    this.ancestries = new List<Ancestry>(layout.boxes.length);
    this.ancestries.push(new Ancestry());
    for (let i = 1; i < layout.boxes.length; i++)
      this.ancestries.push(this.enter(layout.boxes[i], this.ancestries[layout.boxes[i].parent.index]));
  }

  /** Call once for each block, in document order: only an item's first block is not continued. */
  place(block: Block, box: Box): void {
    const ancestry = this.ancestries[box.index];
    const item = ancestry.item;
    if (item) {
      block.bits |= (max(1, ancestry.depth) << DEPTH_SHIFT) | (ancestry.isNumbered ? NUMBERED : 0);
      if (item.hasBegun) block.bits |= CONTINUED;
      item.hasBegun = true;
    }
    const table = ancestry.table;
    const cell = ancestry.cell;
    if (!table || !cell || table.isLayout) return;
    block.bits |= HAS_CELL;
    block.table = table.number;
    block.row = cell.row;
    block.column = cell.column;
  }

  private enter(box: Box, outer: Ancestry): Ancestry {
    const tag = box.tag;
    const table = outer.table;
    let inner = outer;
    if (tag === Tag.UL || tag === Tag.OL || tag === Tag.MENU) {
      inner = outer.copy();
      inner.depth = min(outer.depth + 1, MAX_LIST_DEPTH);
      inner.isNumbered = tag === Tag.OL;
      inner.item = null;
    } else if (tag === Tag.LI) {
      inner = outer.copy();
      inner.item = new ListItem();
    } else if (tag === Tag.TABLE) {
      inner = outer.copy();
      inner.table = new Table(this.tableCount++, box.element.value(Attr.ROLE).is("presentation"));
      inner.cell = null;
      if (table) table.isLayout = true;
    } else if (table && (tag === Tag.TD || tag === Tag.TH)) {
      inner = outer.copy();
      inner.cell = table.nextCell(box.element);
    } else if (table && tag === Tag.TR) {
      table.row++;
      table.column = 0;
    } else if (table && outer.cell && (tag === Tag.H1 || tag === Tag.H2)) table.isLayout = true;
    return inner;
  }
}
