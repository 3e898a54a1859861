// Excel 2 to 2003. A workbook is a stream of records, in which the shared data and then each sheet has a substream.
import type { Block } from "../../document/document.ts";
import { BlockListBuilder } from "../block-list.ts";
import { describedBy } from "../office/properties.ts";
import { damaged } from "../office/zip.ts";
import type { ReaderResult } from "../readers.ts";
import { unlessDamaged } from "./bounds.ts";
import type { CompoundFile } from "./compound-file.ts";
import { readSummary } from "./summary.ts";
import { withDefaultPassword } from "./xls-default-password.ts";
import { type BiffRecord, biffRecords } from "./xls-records.ts";
import { XlsSheet } from "./xls-sheet.ts";
import { XlsWorkbook } from "./xls-workbook.ts";

/** The record that begins a substream, in each version. Version 8 has that of version 5. */
const VERSIONS = new Map([
  [0x009, 2],
  [0x209, 3],
  [0x409, 4],
  [0x809, 5],
]);
const VERSION_8 = 0x600;
const RECORD = { end: 0x0a, password: 0x2f };
const SUBSTREAM = { globals: 0x05, chart: 0x20 };

export function readXls(file: CompoundFile): Promise<ReaderResult> {
  // A file that is saved for both Excel 95 and 97 has both streams.
  return describedBy(readSummary(file), blocksOfWorkbook(file.stream(file.has("Workbook") ? "Workbook" : "Book")));
}

/** Before Excel 5 this stream was the whole file, as it still is in many programs' exports. */
export function blocksOfWorkbook(stream: Buffer, isDecrypted = false): Block[] {
  const version = VERSIONS.get(stream.readUInt16LE(0));
  if (version === undefined) throw damaged("its header is invalid");
  const workbook = new XlsWorkbook(version === 5 && stream.readUInt16LE(4) === VERSION_8 ? 8 : version);
  const sheets = new Map<number, XlsSheet>();
  // The kinds of the open substreams. A chart's lies within that of its sheet.
  const open: number[] = [];
  let sheet: XlsSheet | undefined;
  const take = (record: BiffRecord): void => {
    if (open[0] === SUBSTREAM.globals || workbook.sheets.length === 0) workbook.take(record);
    if (open.at(-1) !== SUBSTREAM.chart) sheet?.takeCell(record);
    sheet?.takeAttached(record);
  };
  for (const record of biffRecords(stream)) {
    if (record.type === RECORD.password && !isDecrypted)
      return blocksOfWorkbook(withDefaultPassword(stream, record.data), true);
    if (VERSIONS.has(record.type) && record.data.length >= 4) {
      const kind = record.data.readUInt16LE(2);
      if (open.push(kind) > 1 && kind === SUBSTREAM.chart) continue;
      open.splice(0, open.length - 1);
      sheet = kind === SUBSTREAM.globals ? undefined : new XlsSheet(workbook);
      if (sheet) sheets.set(record.offset, sheet);
    } else if (record.type === RECORD.end) {
      open.pop();
      // What follows the last sheet is padding, or is left over from an earlier save.
      if (open.length === 0 && sheets.size >= Math.max(1, workbook.sheets.length)) break;
    } else if (open.length > 0) unlessDamaged(() => take(record));
  }
  if (sheets.size === 0) throw damaged("it has no sheet");
  const names = new Map(workbook.sheets.map(({ offset, name }) => [offset, name]));
  const list = new BlockListBuilder();
  for (const [i, [offset, sheet]] of [...sheets].entries()) {
    list.add(names.get(offset) ?? workbook.sheets[i]?.name ?? "", { level: 2 });
    sheet.addTo(list);
  }
  return list.blocks;
}
