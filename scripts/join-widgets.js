// Every visitor of a site downloads its dialog. So each entry of the widget is joined into one small script, which
// src/export/widget-script.ts completes with the owner's settings.
import { readdirSync, rmSync } from "node:fs";
import { parse } from "node:path";
import { build } from "rolldown";

const ENTRIES = "src/client/widget/entries";

for (const file of readdirSync(ENTRIES))
  await build({
    input: `${ENTRIES}/${file}`,
    platform: "browser",
    output: {
      file: `dist/widgets/${parse(file).name}.js`,
      format: "iife",
      strict: true,
      minify: true,
      comments: false,
    },
  });
// The compiler only had to check these modules.
rmSync("dist/client/widget", { recursive: true });
