import { BlockListBuilder, type SheetCell } from "../block-list.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { attachedTexts, COMMENTS } from "./attachments.ts";
import type { NumberFormat } from "./number-format.ts";
import { openPackage, PartRelationships } from "./office-package.ts";
import { EPOCHS, formatNumber, readNumberFormats } from "./xlsx-numbers.ts";
import { elementsIn, scanXml, type XmlAttributes } from "./xml.ts";
import { ZipArchive } from "./zip.ts";

/** Phonetic (ruby) annotations and extensions. */
const SKIPPED = new Set(["rPh", "extLst"]);

/** The data that all sheets share. */
interface Workbook {
  strings: string[];
  numberFormats: (NumberFormat | undefined)[];
  epoch: number;
}

export async function readXlsx({ body }: DocumentFile): Promise<ReaderResult> {
  const zip = await ZipArchive.open(body);
  const { main, relationships, withMetadata } = await openPackage(zip, "xl/workbook.xml");
  const [strings] = relationships.ofType("sharedStrings");
  const [styles] = relationships.ofType("styles");
  const [settings] = await elementsIn(zip, main, "workbookPr");
  const workbook: Workbook = {
    strings: strings ? await readStrings(zip, strings) : [],
    numberFormats: styles ? await readNumberFormats(zip, styles) : [],
    epoch: /^(?:1|true)$/.test(settings?.date1904) ? EPOCHS.from1904 : EPOCHS.usual,
  };
  const list = new BlockListBuilder();
  for (const sheet of await elementsIn(zip, main, "sheet")) {
    const part = relationships.targetOf(sheet);
    list.add(sheet.name ?? "", { level: 2 });
    if (!part) continue;
    await readSheet(zip, part, workbook, list);
    const related = await PartRelationships.of(zip, part);
    for (const text of await attachedTexts(zip, related, ["drawing", ...COMMENTS])) list.add(text);
  }
  return withMetadata(list.blocks);
}

async function readStrings(zip: ZipArchive, part: string): Promise<string[]> {
  const strings: string[] = [];
  let text = "";
  let inText = false;
  await scanXml(zip, part, {
    skipped: SKIPPED,
    open(name) {
      inText = name === "t";
    },
    text(piece) {
      if (inText) text += piece;
    },
    close(name) {
      inText = false;
      if (name !== "si") return;
      strings.push(withoutEscapes(text));
      text = "";
    },
  });
  return strings;
}

function readSheet(zip: ZipArchive, part: string, workbook: Workbook, list: BlockListBuilder): Promise<void> {
  const table = list.newTable();
  let cells: SheetCell[] = [];
  let cell: XmlAttributes = {};
  let row = -1;
  let column = -1;
  let value = "";
  let inValue = false;
  return scanXml(zip, part, {
    skipped: SKIPPED,
    open(name, attributes) {
      inValue = name === "v" || name === "t";
      // A row or a cell that gives no address follows the one before it.
      if (name === "row") {
        row = Math.max(row + 1, (Number.parseInt(attributes.r, 10) || 0) - 1);
        column = -1;
      } else if (name === "c") {
        cell = attributes;
        column = Math.max(column + 1, columnOf(attributes.r));
        value = "";
      }
    },
    text(piece) {
      if (inValue) value += piece;
    },
    close(name) {
      inValue = false;
      if (name === "c" && value !== "") cells.push([column, formatCell(value, cell, workbook)]);
      else if (name === "row") {
        list.addRow(table, row, cells);
        cells = [];
      }
    },
  });
}

/** The zero-based column of an address: 27 for "AB12", or -1 if there is none. */
function columnOf(address = ""): number {
  let column = 0;
  for (let i = 0; i < 3 && address[i] >= "A"; i++) column = column * 26 + (address.charCodeAt(i) & 31);
  return column - 1;
}

function formatCell(value: string, { t: type = "n", s: style = "0" }: XmlAttributes, workbook: Workbook): string {
  if (type === "s") return workbook.strings[Number(value)] ?? "";
  if (type === "n") return formatNumber(value, workbook.numberFormats[Number(style)], workbook.epoch);
  if (type === "b") return value === "1" ? "TRUE" : "FALSE";
  return withoutEscapes(value);
}

/** Characters that XML cannot hold are written as `_x000D_`. */
function withoutEscapes(text: string): string {
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}
