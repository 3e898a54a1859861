import { csvLine } from "../base/format.ts";
import type { Reader } from "../reader/reader.ts";

export type LineExport = "urls" | "pages" | "links" | "broken";

/** The lines of an export. With `json`, each is a JSON value. */
export async function* exportLines(
  reader: Reader,
  what: LineExport,
  options: { all: boolean; json: boolean },
): AsyncGenerator<string> {
  if (what === "urls") {
    for await (const url of reader.urls(options)) yield options.json ? toJson({ url }) : url;
  } else if (what === "pages") {
    for await (const { url, title, text, date, language, meta } of reader.pages())
      yield toJson({ url, title, text, date, language, meta });
  } else {
    if (!options.json) yield csvLine(["from", "to", what === "links" ? "text" : "status"]);
    for await (const link of what === "links" ? reader.links() : reader.brokenLinks())
      yield options.json ? toJson(link) : csvLine(Object.values(link));
  }
}

/** JSON that is safe to show in a terminal: `JSON.stringify` leaves these controls as they are. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
