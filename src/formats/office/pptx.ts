import { BlockListBuilder } from "../block-list.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { asSuperscript, resolveSuperscripts } from "../superscripts.ts";
import { altTextOf, attachedTexts, COMMENTS, GRAPHICS } from "./attachments.ts";
import { TableCellTracker } from "./cell-cursor.ts";
import { openPackage, PartRelationships } from "./office-package.ts";
import { addSlide, type SlideText } from "./slides.ts";
import { elementsIn, scanXml, type XmlAttributes, type XmlHandler } from "./xml.ts";
import { ZipArchive } from "./zip.ts";

/** Placeholders that repeat on every slide: slide number, date, header and footer. */
const HEADER_FOOTER_PLACEHOLDERS = new Set(["sldNum", "dt", "hdr", "ftr"]);

export async function readPptx({ body }: DocumentFile): Promise<ReaderResult> {
  const zip = await ZipArchive.open(body);
  const { main, relationships, withMetadata } = await openPackage(zip, "ppt/presentation.xml");
  const slides = (await elementsIn(zip, main, "sldId")).flatMap((slide) => relationships.targetOf(slide) ?? []);
  const list = new BlockListBuilder();
  let firstTitle: string | undefined;
  for (const [i, slide] of slides.entries()) {
    const related = await PartRelationships.of(zip, slide);
    const reader = new SlideTextReader(list);
    await scanXml(zip, slide, reader);
    for (const text of await attachedTexts(zip, related, [...GRAPHICS, ...COMMENTS])) reader.addPlain(text);
    for (const part of related.ofType("notesSlide")) await scanXml(zip, part, reader);
    const title = addSlide(list, i + 1, reader.texts);
    firstTitle ??= title;
  }
  return withMetadata(list.blocks, firstTitle);
}

class SlideTextReader implements XmlHandler {
  readonly skipped = new Set(["Fallback", "lstStyle"]);
  readonly texts: SlideText[] = [];
  readonly #list: BlockListBuilder;
  readonly #tables = new TableCellTracker();
  #isNotes = false;
  /** The type of placeholder that the shape fills, or "". */
  #placeholder = "";
  #text = "";
  #inText = false;
  #isRaised = false;
  #depth = 1;
  #bullet: "none" | "symbol" | "number" = "none";

  constructor(list: BlockListBuilder) {
    this.#list = list;
  }

  addPlain(text: string): void {
    this.texts.push({ text, role: {}, isTitle: false });
  }

  open(name: string, attributes: XmlAttributes): void {
    if (name === "t") this.#inText = true;
    else if (name === "br") this.#text += " ";
    else if (name === "rPr") this.#isRaised = Number.parseInt(attributes.baseline, 10) > 0;
    else if (name === "cNvPr") this.addPlain(altTextOf(attributes));
    else if (name === "notes") this.#isNotes = true;
    else if (name === "ph") this.#placeholder = attributes.type ?? "body";
    else if (name === "pPr") this.#depth = (Number.parseInt(attributes.lvl, 10) || 0) + 1;
    else if (name === "buNone") this.#bullet = "none";
    else if (name === "buChar" || name === "buBlip") this.#bullet = "symbol";
    else if (name === "buAutoNum") this.#bullet = "number";
    else if (name === "tbl") this.#tables.enter(this.#list.newTable());
    else if (name === "p") {
      this.#text = "";
      this.#depth = 1;
      // A slide's body takes its bullets from the master.
      this.#bullet = this.#placeholder === "body" && !this.#isNotes ? "symbol" : "none";
    }
  }

  text(text: string): void {
    if (this.#inText) this.#text += this.#isRaised ? asSuperscript(text) : text;
  }

  close(name: string): void {
    if (name === "t") this.#inText = this.#isRaised = false;
    else if (name === "p" && !HEADER_FOOTER_PLACEHOLDERS.has(this.#placeholder)) this.#endParagraph();
    else if (name === "sp" || name === "pic" || name === "nvGraphicFramePr") this.#placeholder = "";
    else if (name === "tc") this.#tables.advanceColumns();
    else if (name === "tr") this.#tables.advanceRows();
    else if (name === "tbl") this.#tables.leave();
  }

  #endParagraph(): void {
    const item =
      this.#bullet === "none"
        ? undefined
        : { depth: this.#depth, numbered: this.#bullet === "number", continued: false };
    const isTitle = this.#placeholder === "title" || this.#placeholder === "ctrTitle";
    this.texts.push({ text: resolveSuperscripts(this.#text), role: { item, cell: this.#tables.cell }, isTitle });
  }
}
