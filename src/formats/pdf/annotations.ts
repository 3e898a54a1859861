import { isUtf8 } from "node:buffer";
import { oneLine } from "../../document/plain-text.ts";

/** The fields that are used of what pdf.js gives for an annotation. */
export interface Annotation {
  id: string;
  subtype: string;
  contentsObj?: { str: string };
  richText?: { str?: string } | null;
  /** The lines that a text box draws. */
  textContent?: string[];
  file?: { filename?: string; description?: string };
  fieldType?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  hidden?: boolean;
  password?: boolean;
}

/** Whether its words may be in its drawing alone, which pdf.js does not give with it. */
export function isStamp({ subtype }: Annotation): boolean {
  return subtype === "Stamp" || subtype === "Watermark";
}

/**
 * What was filled into a page's fields, or written in its comments. Neither is part of the page's own text. `drawn` has
 * the words of its stamps, by their ids.
 */
export function textsOfAnnotations(annotations: readonly Annotation[], drawn: ReadonlyMap<string, string>): string[] {
  // A pop-up repeats the comment that it belongs to, and so does each mark of a group.
  const seen = new Set<string>();
  const isNew = (text: string): boolean => !seen.has(text) && Boolean(seen.add(text));
  return annotations
    .flatMap((one) =>
      one.subtype === "Widget" ? valueOfField(one) : commentsOf(one, drawn.get(one.id)).map(oneLine).filter(isNew),
    )
    .filter((text) => text.trim() !== "");
}

function commentsOf({ contentsObj, richText, textContent, file }: Annotation, drawn = ""): string[] {
  const comment = contentsObj?.str.trim() || decoded(richText?.str ?? "").trim() || (textContent ?? []).join(" ");
  return [drawn, comment, file?.filename ?? "", file?.description ?? ""];
}

/** pdf.js reads rich text with one character for each byte. */
function decoded(text: string): string {
  const bytes = Buffer.from(text, "latin1");
  return isUtf8(bytes) && bytes.toString("latin1") === text ? bytes.toString() : text;
}

function valueOfField({ fieldType, fieldValue, textContent, options, hidden, password }: Annotation): string {
  if (hidden || password || (fieldType !== "Tx" && fieldType !== "Ch")) return "";
  const labels = new Map(options?.map(({ exportValue, displayValue }) => [exportValue, displayValue]));
  const values = [fieldValue ?? []].flat().map((value) => labels.get(value) ?? value);
  return values.join(", ") || (textContent ?? []).join(" ");
}
