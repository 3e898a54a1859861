import type { Block, UnreadableDocumentError } from "../../document/document.ts";
import { appendBlocks } from "../append-blocks.ts";
import { BlockListBuilder } from "../block-list.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { asSuperscript, resolveSuperscripts } from "../superscripts.ts";
import { altTextOf, attachedTexts, GRAPHICS } from "./attachments.ts";
import { TableCellTracker } from "./cell-cursor.ts";
import { readChunk } from "./docx-chunks.ts";
import { applyProperty, DocxStyles, type ParagraphFormat } from "./docx-styles.ts";
import { openPackage, PartRelationships } from "./office-package.ts";
import { attribute, countAttribute, scanXml, type XmlAttributes, type XmlHandler } from "./xml.ts";
import { ZipArchive } from "./zip.ts";

/** Parts whose text is appended after the body, in this order. */
const APPENDED_PARTS = ["footnotes", "endnotes", "comments", "header", "footer"];
const CHARACTER_ELEMENTS = new Map([
  ["tab", " "],
  ["ptab", " "],
  ["br", " "],
  ["cr", " "],
  ["noBreakHyphen", "-"],
  ["footnoteReference", asSuperscript("")],
  ["endnoteReference", asSuperscript("")],
]);

export async function readDocx({ body, url }: DocumentFile): Promise<ReaderResult> {
  return readPackage(await ZipArchive.open(body), url);
}

async function readPackage(zip: ZipArchive, url: string): Promise<ReaderResult> {
  const { main, relationships, withMetadata } = await openPackage(zip, "word/document.xml");
  const styles = new DocxStyles();
  for (const part of relationships.ofType("styles")) await styles.readStyles(zip, part);
  for (const part of relationships.ofType("numbering")) await styles.readNumbering(zip, part);
  const reader = new DocxParagraphReader(styles);
  let failure: UnreadableDocumentError | undefined;
  const readPart = async (part: string, related: PartRelationships): Promise<void> => {
    const chunks = new Map<string | undefined, Block[]>();
    for (const chunk of related.ofType("aFChunk")) {
      const read = await readChunk(zip, chunk, url, (inner) => readPackage(inner, url));
      if (Array.isArray(read)) chunks.set(chunk, read);
      else failure ??= read;
    }
    reader.chunkOf = (attributes) => chunks.get(related.targetOf(attributes));
    await scanXml(zip, part, reader);
  };
  await readPart(main, relationships);
  reader.list.endSection();
  for (const text of await attachedTexts(zip, relationships, GRAPHICS)) reader.list.add(text);
  for (const part of APPENDED_PARTS.flatMap((type) => relationships.ofType(type))) {
    reader.list.endSection();
    await readPart(part, await PartRelationships.of(zip, part));
  }
  if (failure && reader.list.blocks.length === 0) throw failure;
  return withMetadata(reader.list.blocks, reader.title);
}

export class DocxParagraphReader implements XmlHandler {
  /** Fallback copies for old programs, text removed by tracked changes, and ruby annotations. */
  readonly skipped = new Set(["Fallback", "del", "moveFrom", "pPrChange", "tcPrChange", "rt"]);
  readonly list = new BlockListBuilder();
  title: string | undefined;
  /** Gives the text of the file that an `altChunk` element refers to. */
  chunkOf: ((attributes: XmlAttributes) => Block[] | undefined) | undefined;
  readonly #styles: DocxStyles;
  readonly #tables = new TableCellTracker();
  /** A text box puts paragraphs inside a paragraph. */
  readonly #paragraphs: { text: string; format: ParagraphFormat }[] = [];
  readonly #spans: number[] = [];
  #inText = false;
  #isRaised = false;

  constructor(styles: DocxStyles) {
    this.#styles = styles;
  }

  open(name: string, attributes: XmlAttributes): void {
    const paragraph = this.#paragraphs.at(-1);
    if (name === "p") this.#paragraphs.push({ text: "", format: {} });
    else if (name === "t") this.#inText = true;
    else if (name === "r") this.#isRaised = false;
    else if (name === "vertAlign") this.#isRaised = attribute(attributes, "val") === "superscript";
    else if (name === "rStyle") this.#isRaised = this.#styles.isRaised(attribute(attributes, "val") ?? "");
    else if (name === "docPr") this.list.add(altTextOf(attributes), { cell: this.#tables.cell });
    else if (name === "altChunk") appendBlocks(this.list, this.chunkOf?.(attributes) ?? []);
    else if (name === "tbl") this.#tables.enter(this.list.newTable());
    else if (name === "tc") this.#spans.push(1);
    else if (name === "gridSpan") this.#spans.splice(-1, 1, countAttribute(attributes, "val"));
    else if (paragraph && CHARACTER_ELEMENTS.has(name)) paragraph.text += CHARACTER_ELEMENTS.get(name);
    else if (paragraph) applyProperty(paragraph.format, name, attributes);
  }

  text(text: string): void {
    const paragraph = this.#paragraphs.at(-1);
    if (paragraph && this.#inText) paragraph.text += this.#isRaised ? asSuperscript(text) : text;
  }

  close(name: string): void {
    if (name === "t") this.#inText = false;
    else if (name === "p") this.#endParagraph();
    else if (name === "tc") this.#tables.advanceColumns(this.#spans.pop());
    else if (name === "tr") this.#tables.advanceRows();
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
    const text = resolveSuperscripts(paragraph.text);
    if (this.list.add(text, { level, item, cell: this.#tables.cell }) && isTitle) this.title ??= text;
  }
}
