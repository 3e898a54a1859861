import { parseDate } from "../../document/dates.ts";
import type { Block } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { statedLanguage, statedTitle } from "../metadata.ts";
import type { Reading } from "../reading.ts";
import { scanXml } from "./xml.ts";
import type { Zip } from "./zip.ts";

/**
 * Describes a document by the Dublin Core properties in `part`, which Office, OpenDocument and EPUB all use.
 * `shownTitle` is the one in its text.
 */
export async function withProperties(zip: Zip, part: string, blocks: Block[], shownTitle?: string): Promise<Reading> {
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
    // Only a book's title is sure to have been typed by someone, and may be "1984".
    title: (zip.has("META-INF/container.xml") ? asTitle(title ?? "") : statedTitle(title)) || shownTitle,
    description: asTitle((values.get("description") ?? values.get("subject") ?? "").replace(/<\/?[a-z][^<>]*>/gi, " ")),
    language: await statedLanguage(values.get("language"), blocks),
    date: dates.find((date) => date !== null) ?? null,
    blocks,
  };
}
