import { BlockList } from "../../document/block-list.ts";
import type { DocumentFile, Reading } from "../reading.ts";
import { noteFormat, type ParagraphFormat, Styles } from "./docx-styles.ts";
import { openPackage } from "./office-package.ts";
import { CellPosition } from "./table-cursor.ts";
import { countAttribute, scanXml, type XmlAttributes, type XmlHandler } from "./xml.ts";
import { Zip } from "./zip.ts";

/** These follow the body, in this order. */
const SIDE_PARTS = ["footnotes", "endnotes", "comments", "header", "footer"];
const SIGNS = new Map([
  ["tab", " "],
  ["ptab", " "],
  ["br", " "],
  ["cr", " "],
  ["noBreakHyphen", "-"],
]);

export async function readDocx({ body }: DocumentFile): Promise<Reading> {
  const zip = await Zip.open(body);
  const { main, relationships, describe } = await openPackage(zip, "word/document.xml");
  const styles = new Styles();
  for (const part of relationships.ofType("styles")) await styles.readStyles(zip, part);
  for (const part of relationships.ofType("numbering")) await styles.readNumbering(zip, part);
  const reader = new ParagraphReader(styles);
  await scanXml(zip, main, reader);
  for (const part of SIDE_PARTS.flatMap((type) => relationships.ofType(type))) {
    reader.list.endSection();
    await scanXml(zip, part, reader);
  }
  return describe(reader.list.blocks, reader.title);
}

class ParagraphReader implements XmlHandler {
  /** A second copy for old programs, what tracked changes took away, and reading aids over Japanese. */
  readonly skipped = new Set(["Fallback", "del", "moveFrom", "pPrChange", "tcPrChange", "rt"]);
  readonly list = new BlockList();
  title: string | undefined;
  readonly #styles: Styles;
  readonly #tables = new CellPosition();
  /** A text box puts paragraphs inside a paragraph. */
  readonly #paragraphs: { text: string; format: ParagraphFormat }[] = [];
  readonly #spans: number[] = [];
  #inText = false;

  constructor(styles: Styles) {
    this.#styles = styles;
  }

  open(name: string, attributes: XmlAttributes): void {
    const paragraph = this.#paragraphs.at(-1);
    if (name === "p") this.#paragraphs.push({ text: "", format: {} });
    else if (name === "t") this.#inText = true;
    else if (name === "tbl") this.#tables.enter(this.list.newTable());
    else if (name === "tc") this.#spans.push(1);
    else if (name === "gridSpan") this.#spans.splice(-1, 1, countAttribute(attributes, "val"));
    else if (paragraph && SIGNS.has(name)) paragraph.text += SIGNS.get(name);
    else if (paragraph) noteFormat(paragraph.format, name, attributes);
  }

  text(text: string): void {
    const paragraph = this.#paragraphs.at(-1);
    if (paragraph && this.#inText) paragraph.text += text;
  }

  close(name: string): void {
    if (name === "t") this.#inText = false;
    else if (name === "p") this.#endParagraph();
    else if (name === "tc") this.#tables.passColumns(this.#spans.pop());
    else if (name === "tr") this.#tables.passRows();
    else if (name === "tbl") this.#tables.leave();
  }

  #endParagraph(): void {
    const paragraph = this.#paragraphs.pop();
    if (!paragraph) return;
    const format = this.#styles.resolve(paragraph.format);
    // List 0 takes a paragraph out of the list that its style is in.
    const { level, isTitle, list = "0", listLevel = 0 } = format;
    const item =
      list === "0" ? undefined : { depth: listLevel + 1, numbered: this.#styles.isNumbered(format), continued: false };
    if (this.list.add(paragraph.text, { level, item, cell: this.#tables.cell }) && isTitle)
      this.title ??= paragraph.text;
  }
}
