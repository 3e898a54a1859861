import type { Table, TableCursor } from "./table-reader.ts";

/** A cursor over one of several tables. */
export interface InputRow {
  input: number;
  cursor: TableCursor;
}

/** Visits each key of any table, in order, with the rows that have it. */
export function forEachKey(tables: readonly Table[], visit: (key: string, rows: readonly InputRow[]) => void): void {
  // The greatest key first. With so few tables, a heap would compare more often.
  const waiting: InputRow[] = [];
  for (let rows = tables.map((table, input) => ({ input, cursor: table.cursor() })); ; ) {
    for (const row of rows) if (row.cursor.next()) insert(waiting, row);
    const first = waiting.pop();
    if (first === undefined) return;
    rows = [first];
    while (waiting.length > 0 && waiting[waiting.length - 1].cursor.compare(first.cursor) === 0)
      rows.push(waiting.pop() as InputRow);
    visit(first.cursor.key, rows);
  }
}

function insert(waiting: InputRow[], row: InputRow): void {
  let at = waiting.length;
  for (; at > 0 && waiting[at - 1].cursor.compare(row.cursor) < 0; at--) waiting[at] = waiting[at - 1];
  waiting[at] = row;
}
