import type { Engine } from "../engine/engine.ts";
import { csvLine } from "./csv.ts";
import { toJson } from "./json.ts";

export type LineExport = "urls" | "pages" | "links" | "broken";

/** The lines of an export. With `json`, each is a JSON value. */
export async function* exportLines(
  engine: Engine,
  what: LineExport,
  options: { all: boolean; json: boolean },
): AsyncGenerator<string> {
  if (what === "urls") {
    for await (const url of engine.urls(options)) yield options.json ? toJson({ url }) : url;
  } else if (what === "pages") {
    for await (const { url, title, text, date, language, meta } of engine.pages())
      yield toJson({ url, title, text, date, language, meta });
  } else {
    if (!options.json) yield csvLine(["from", "to", what === "links" ? "text" : "status"]);
    for await (const link of what === "links" ? engine.links() : engine.brokenLinks())
      yield options.json ? toJson(link) : csvLine(Object.values(link));
  }
}
