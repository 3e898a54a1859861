import { parseDate } from "../../document/dates.ts";
import type { Block } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { languageFromMetadata, titleFromMetadata } from "../metadata.ts";
import type { ReaderResult } from "../readers.ts";
import { scanXml } from "./xml.ts";
import type { ZipArchive } from "./zip.ts";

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
  const values = new Map<string, string>();
  let text = "";
  if (zip.has(part)) {
    await scanXml(zip, part, {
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
  }
  // The time of creation comes last, as it is often that of a template.
  const dates = ["date", "modified", "created", "creation-date"].map((name) => parseDate(values.get(name) ?? ""));
  const title = values.get("title");
  return {
    // An EPUB's title is never a program's default, and the filter would reject one like "1984".
    title: (zip.has("META-INF/container.xml") ? asTitle(title ?? "") : titleFromMetadata(title)) || shownTitle,
    description: asTitle((values.get("description") ?? values.get("subject") ?? "").replace(/<\/?[a-z][^<>]*>/gi, " ")),
    language: await languageFromMetadata(values.get("language"), blocks),
    date: dates.find((date) => date !== null) ?? null,
    blocks,
  };
}
