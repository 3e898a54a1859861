import { BlockList } from "../../document/block-list.ts";
import type { DocumentFile, Reading } from "../reading.ts";
import { openPackage, Relationships } from "./office-package.ts";
import { addSlide, type SlideText } from "./slides.ts";
import { CellPosition } from "./table-cursor.ts";
import { elementsIn, scanXml, type XmlAttributes, type XmlHandler } from "./xml.ts";
import { Zip } from "./zip.ts";

/** Placeholders for what every slide repeats: its number, the date, a header and a footer. */
const RUNNING = new Set(["sldNum", "dt", "hdr", "ftr"]);

export async function readPptx({ body }: DocumentFile): Promise<Reading> {
  const zip = await Zip.open(body);
  const { main, relationships, describe } = await openPackage(zip, "ppt/presentation.xml");
  const slides = (await elementsIn(zip, main, "sldId")).flatMap((slide) => relationships.namedBy(slide) ?? []);
  const list = new BlockList();
  let firstTitle: string | undefined;
  for (const [i, slide] of slides.entries()) {
    const related = await Relationships.of(zip, slide);
    const reader = new ShapeReader(list);
    for (const part of [slide, ...related.ofType("diagramData"), ...related.ofType("notesSlide")])
      await scanXml(zip, part, reader);
    const title = addSlide(list, i + 1, reader.texts);
    firstTitle ??= title;
  }
  return describe(list.blocks, firstTitle);
}

class ShapeReader implements XmlHandler {
  readonly skipped = new Set(["Fallback", "lstStyle"]);
  readonly texts: SlideText[] = [];
  readonly #list: BlockList;
  readonly #tables = new CellPosition();
  #isNotes = false;
  /** The type of placeholder that the shape fills, or "". */
  #placeholder = "";
  #text = "";
  #inText = false;
  #depth = 1;
  #bullet: "none" | "sign" | "number" = "none";

  constructor(list: BlockList) {
    this.#list = list;
  }

  open(name: string, attributes: XmlAttributes): void {
    if (name === "t") this.#inText = true;
    else if (name === "br") this.#text += " ";
    else if (name === "notes") this.#isNotes = true;
    else if (name === "ph") this.#placeholder = attributes.type ?? "body";
    else if (name === "pPr") this.#depth = (Number.parseInt(attributes.lvl, 10) || 0) + 1;
    else if (name === "buNone") this.#bullet = "none";
    else if (name === "buChar" || name === "buBlip") this.#bullet = "sign";
    else if (name === "buAutoNum") this.#bullet = "number";
    else if (name === "tbl") this.#tables.enter(this.#list.newTable());
    else if (name === "p") {
      this.#text = "";
      this.#depth = 1;
      // A slide's body takes its bullets from the master.
      this.#bullet = this.#placeholder === "body" && !this.#isNotes ? "sign" : "none";
    }
  }

  text(text: string): void {
    if (this.#inText) this.#text += text;
  }

  close(name: string): void {
    if (name === "t") this.#inText = false;
    else if (name === "p" && !RUNNING.has(this.#placeholder)) this.#endParagraph();
    else if (name === "sp" || name === "pic" || name === "nvGraphicFramePr") this.#placeholder = "";
    else if (name === "tc") this.#tables.passColumns();
    else if (name === "tr") this.#tables.passRows();
    else if (name === "tbl") this.#tables.leave();
  }

  #endParagraph(): void {
    const item =
      this.#bullet === "none"
        ? undefined
        : { depth: this.#depth, numbered: this.#bullet === "number", continued: false };
    const isTitle = this.#placeholder === "title" || this.#placeholder === "ctrTitle";
    this.texts.push({ text: this.#text, role: { item, cell: this.#tables.cell }, isTitle });
  }
}
