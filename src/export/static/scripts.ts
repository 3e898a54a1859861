import { readFileSync } from "node:fs";
import { stemmerModuleOf } from "../../analysis/stem.ts";
import { packageFile } from "../../base/package.ts";
import { SCRIPT_FILE } from "../../storage/static/format.ts";
import { type WidgetSettings, widgetScript } from "../widget-script.ts";
import { SCRIPT_MARK, shortHash } from "./folder.ts";

export const SCRIPT_NAMES = [SCRIPT_FILE, "worker.js", "widget.js", "LICENSES.txt"];

const built = (name: string): string => readFileSync(packageFile(`dist/static/${name}`), "utf8");

/** A bundle's scripts and their licences by name, and the hash by which its search.js knows a manifest that it can read. */
export function scriptsFor(
  languages: readonly string[],
  widget: WidgetSettings,
): { hash: string; texts: Record<string, string> } {
  const stemmers = languages.flatMap((language) => {
    const name = stemmerModuleOf(language);
    return name ? `${language}:${built(`stemmers/${name}.js`)}` : [];
  });
  const search = built(SCRIPT_FILE);
  const hash = shortHash(search + stemmers.join());
  const texts = [
    `const ITSY_BUNDLE={script:"${hash}",stemmers:{${stemmers.join()}}};\n${search}`,
    built("worker.js"),
    widgetScript("static", widget),
    `\n${built("LICENSES.txt")}`,
  ];
  // The widget's byte order mark must stay first.
  const marked = texts.map((text) => text.replace(/^\ufeff?/, `$&${SCRIPT_MARK}`));
  return { hash, texts: Object.fromEntries(SCRIPT_NAMES.map((name, i) => [name, marked[i]])) };
}
