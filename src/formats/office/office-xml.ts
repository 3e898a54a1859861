// The XML formats of Office 2003, in which a whole document is one file.
import { parseDate } from "../../document/dates.ts";
import { BlockListBuilder, type SheetCell } from "../block-list.ts";
import { decode } from "../decode.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { DocxParagraphReader } from "./docx.ts";
import { DocxStyles } from "./docx-styles.ts";
import { compileFormat, type NumberFormat } from "./number-format.ts";
import { type DocumentProperties, describedBy, valuesIn } from "./properties.ts";
import { EPOCHS, formatNumber } from "./xlsx-numbers.ts";
import { attribute, countAttribute, scanXml, type XmlAttributes, type XmlHandler, type XmlParts } from "./xml.ts";

const PART = "XML";
const DAY_MS = 86_400_000;
/** The formats that go by a name. Any other name has a space, or is `General`, and leaves the value as it is. */
const NAMED_CODES = new Map(Object.entries({ Fixed: "0.00", Standard: "#,##0.00", Percent: "0.00%" }));
const FORMAT_NAME = /^(?:[A-Z][a-z]+[ /]?){1,2}$/;

export async function readWordXml(file: DocumentFile): Promise<ReaderResult> {
  const parts = onePart(file);
  const styles = new DocxStyles();
  await styles.readStyles(parts, PART);
  const reader = new DocxParagraphReader(styles);
  await scanXml(parts, PART, reader);
  return describedBy(await propertiesIn(parts), reader.list.blocks, reader.title);
}

export async function readExcelXml(file: DocumentFile): Promise<ReaderResult> {
  const parts = onePart(file);
  const reader = new ExcelXmlReader();
  await scanXml(parts, PART, reader);
  return describedBy(await propertiesIn(parts), reader.list.blocks);
}

/** The text is made UTF-8, with a byte order mark that overrules its declaration. */
function onePart({ body, charset }: DocumentFile): XmlParts {
  const bytes = Buffer.from(`\ufeff${decode(body, charset)}`);
  return { chunks: () => [bytes] };
}

async function propertiesIn(parts: XmlParts): Promise<DocumentProperties> {
  const values = await valuesIn(parts, PART, new Set(["body", "Worksheet", "docSuppData"]));
  return {
    title: values.get("Title"),
    description: values.get("Description") ?? values.get("Subject"),
    author: values.get("Author"),
    date: parseDate(values.get("LastSaved") ?? values.get("Created") ?? ""),
  };
}

class ExcelXmlReader implements XmlHandler {
  readonly skipped = new Set(["PhoneticText", "WorksheetOptions"]);
  readonly list = new BlockListBuilder();
  readonly #formats = new Map<string | undefined, NumberFormat>();
  #style: string | undefined;
  #table = 0;
  #row = -1;
  #column = -1;
  #cell: XmlAttributes = {};
  #cells: SheetCell[] = [];
  #comments: string[] = [];
  #inComment = false;
  #data = { type: "", text: "" };

  open(name: string, attributes: XmlAttributes): void {
    // A row or a cell that gives no index follows the one before it.
    const index = (last: number): number => Math.max(last + 1, countAttribute(attributes, "Index") - 1);
    if (name === "Style") this.#style = attribute(attributes, "ID");
    else if (name === "NumberFormat") {
      const code = attribute(attributes, "Format") ?? "";
      this.#formats.set(this.#style, compileFormat(NAMED_CODES.get(code) ?? code.replace(FORMAT_NAME, "")));
    } else if (name === "Worksheet") {
      this.list.add(attribute(attributes, "Name") ?? "", { level: 2 });
      [this.#table, this.#row] = [this.list.newTable(), -1];
    } else if (name === "Row") [this.#row, this.#column] = [index(this.#row), -1];
    else if (name === "Cell") [this.#cell, this.#column] = [attributes, index(this.#column)];
    else if (name === "Comment") this.#inComment = true;
    else if (name === "Data") this.#data = { type: attribute(attributes, "Type") ?? "", text: "" };
  }

  text(text: string): void {
    this.#data.text += text;
  }

  close(name: string): void {
    if (name === "Data" && this.#inComment) this.#comments.push(this.#data.text);
    else if (name === "Data") this.#cells.push([this.#column, this.#shown()]);
    else if (name === "Comment") this.#inComment = false;
    else if (name === "Cell") this.#column += Number.parseInt(attribute(this.#cell, "MergeAcross") ?? "", 10) || 0;
    else if (name === "Row") this.list.addRow(this.#table, this.#row, this.#cells.splice(0));
    else if (name === "Worksheet") for (const comment of this.#comments.splice(0)) this.list.add(comment);
  }

  #shown(): string {
    const { type, text } = this.#data;
    const format = this.#formats.get(attribute(this.#cell, "StyleID"));
    if (type === "Number") return formatNumber(text.trim(), format, EPOCHS.usual);
    if (type === "Boolean") return text.trim() === "1" ? "TRUE" : "FALSE";
    const time = type === "DateTime" ? parseDate(text) : null;
    if (time === null) return text;
    const iso = text.replace(/^1899-12-3[01]T|T00:00:00(?:\.0+)?$|\.0+$/g, "").replace("T", " ");
    return format?.((time - EPOCHS.usual) / DAY_MS, EPOCHS.usual) ?? iso;
  }
}
