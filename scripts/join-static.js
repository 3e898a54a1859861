// The scripts of a static bundle. src/export/static/scripts.ts completes them for one site.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "rolldown";
import { STEMMER_NAMES } from "../dist/analysis/stem.js";
import { SEARCH_KERNELS } from "./assemblyscript.js";
import { writeLicences } from "./licences.js";
import { translateKernel } from "./translate-kernel.js";

const GLOBALS = resolve("dist/base/portable/globals.js");
const RUNTIME = `import { instantiateTranslated } from ${JSON.stringify(resolve("dist/base/portable/translated-kernel.js"))};`;
/** A bundle's text is stored plain, so a search needs only the tokeniser and the stemmer of the text kernel. */
const KEPT_EXPORTS = { text: ["memory", "allocate", "reset", "tokenize", "findTokens", "englishStem", "endPosition"] };

const output = { minify: true, comments: false };

const translatedKernels = {
  name: "translated-kernels",
  resolveId: (id) => (id.startsWith("#kernels") ? `\0${id}` : null),
  async load(id) {
    if (!id.startsWith("\0#kernels")) return null;
    const hosted = id.split("/")[1];
    if (hosted)
      return `${RUNTIME} export default (host) => instantiateTranslated(${await translateKernel(hosted, KEPT_EXPORTS[hosted])}, host);`;
    let instances = RUNTIME;
    for (const [name, path] of Object.entries(SEARCH_KERNELS))
      instances += `export const ${name} = /* @__PURE__ */ instantiateTranslated(${await translateKernel(path)});`;
    return instances;
  },
};

await build({
  input: "dist/storage/static/open.js",
  platform: "browser",
  plugins: [translatedKernels],
  transform: { inject: { Buffer: [GLOBALS, "Buffer"], "URL.parse": [GLOBALS, "parseUrl"] } },
  checks: { pluginTimings: false },
  // Such as an import of a module of Node, which would only fail in a browser.
  onwarn: ({ message }) => {
    throw new Error(message);
  },
  output: { ...output, file: "dist/static/search.js" },
});
await build({ input: "src/client/search-worker.ts", output: { ...output, file: "dist/static/worker.js" } });
rmSync("dist/client/search-worker.js");

// Each stemmer becomes an expression, so that the export can put just a site's own into its search.js.
mkdirSync("dist/static/stemmers", { recursive: true });
for (const name of STEMMER_NAMES) {
  const input = `@orama/stemmers/${name}`;
  const [{ code }] = (await build({ input, write: false, output: { ...output, format: "cjs" } })).output;
  const expression = `((exports)=>{${code};return exports.stemmer})({})`;
  writeFileSync(`dist/static/stemmers/${name}.js`, expression);
}
writeLicences("dist/static", ["@orama/stemmers"]);
