// The text of what is attached to a document, a slide or a sheet: charts, SmartArt, drawings and comments.
import { PartRelationships } from "./office-package.ts";
import { scanXml, type XmlAttributes } from "./xml.ts";
import type { ZipArchive } from "./zip.ts";

export const GRAPHICS = ["chart", "chartEx", "diagramData"];
export const COMMENTS = ["comments", "threadedComment"];

/** A chart's plotted numbers, placeholders such as `[VALUE]`, and copies for old programs. */
const SKIPPED = new Set(["val", "xVal", "yVal", "bubbleSize", "numDim", "fld", "Fallback", "rPh"]);
/** Each of these holds a whole label or comment. `t` holds only a run of one. */
const LABELS = new Set(["p", "text", "v", "pt"]);

/** The distinct texts of the related parts of these `types`. A chart repeats its categories for each series. */
export async function attachedTexts(
  zip: ZipArchive,
  related: PartRelationships,
  types: readonly string[],
): Promise<string[]> {
  const texts = new Set<string>();
  for (const type of types) {
    for (const part of related.ofType(type)) {
      await collectTexts(zip, part, texts);
      if (type !== "drawing") continue;
      for (const text of await attachedTexts(zip, await PartRelationships.of(zip, part), GRAPHICS)) texts.add(text);
    }
  }
  // Excel copies each threaded comment into a notice for its older versions.
  return [...texts].filter((text) => !text.startsWith("[Threaded comment]"));
}

function collectTexts(zip: ZipArchive, part: string, texts: Set<string>): Promise<void> {
  let text = "";
  let inText = false;
  return scanXml(zip, part, {
    skipped: SKIPPED,
    open(name, attributes) {
      inText = name === "t" || (name !== "p" && LABELS.has(name));
      if (name === "br") text += " ";
      else if (name === "cNvPr") texts.add(altTextOf(attributes));
    },
    text(piece) {
      if (inText) text += piece;
    },
    close(name) {
      inText = false;
      if (!LABELS.has(name)) return;
      texts.add(text);
      text = "";
    },
  });
}

/** The alternative text among the properties of a picture or shape. */
export function altTextOf({ title = "", descr = "" }: XmlAttributes): string {
  return title === descr ? title : `${title} ${descr}`;
}
