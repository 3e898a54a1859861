import { parseDate } from "../../document/dates.ts";
import type { Block } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { languageFromMetadata, titleFromMetadata } from "../metadata.ts";
import type { ReaderResult } from "../readers.ts";
import { scanXml, type XmlParts } from "./xml.ts";
import type { ZipArchive } from "./zip.ts";

/** What a file states about itself. */
export interface DocumentProperties {
  title?: string;
  description?: string;
  author?: string;
  language?: string;
  date?: number | null;
}

/**
 * Adds the Dublin Core metadata in `part`, which Office, OpenDocument and EPUB all use. `shownTitle` is the title found
 * in the text, and is the fallback.
 */
export async function withProperties(
  zip: ZipArchive,
  part: string,
  blocks: Block[],
  shownTitle?: string,
): Promise<ReaderResult> {
  const values = zip.has(part) ? await valuesIn(zip, part) : new Map<string, string>();
  // The time of creation comes last, as it is often that of a template.
  const dates = ["date", "modified", "created", "creation-date"].map((name) => parseDate(values.get(name) ?? ""));
  const title = values.get("title");
  const properties = {
    title,
    description: values.get("description") ?? values.get("subject"),
    author: values.get("initial-creator") ?? values.get("creator"),
    language: values.get("language"),
    date: dates.find((date) => date !== null),
  };
  const result = await describedBy(properties, blocks, shownTitle);
  // An EPUB's title is never a program's default, and the filter would reject one like "1984".
  return zip.has("META-INF/container.xml") ? { ...result, title: asTitle(title ?? "") } : result;
}

/** Puts a document's properties to its blocks. `shownTitle` stands in for a title that is missing or a default. */
export async function describedBy(
  { title, description = "", author = "", language, date = null }: DocumentProperties,
  blocks: Block[],
  shownTitle?: string,
): Promise<ReaderResult> {
  return {
    title: titleFromMetadata(title) || shownTitle,
    description: asTitle(description.replace(/<\/?[a-z][^<>]*>/gi, " ")),
    language: await languageFromMetadata(language, blocks),
    date,
    meta: asTitle(author) === "" ? {} : { author: asTitle(author) },
    blocks,
  };
}

/** The text of the first element of each name that has any. */
export async function valuesIn(
  parts: XmlParts,
  part: string,
  skipped?: ReadonlySet<string>,
): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  let text = "";
  await scanXml(parts, part, {
    skipped,
    open() {
      text = "";
    },
    text(piece) {
      text += piece;
    },
    close(name) {
      if (!values.has(name) && text.trim() !== "") values.set(name, text);
      text = "";
    },
  });
  return values;
}
