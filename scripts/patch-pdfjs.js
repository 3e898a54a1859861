// Writes "#pdfjs": unpdf's build of pdf.js, with three changes to how it extracts text.
// They use the minified names of the pinned release, and the build fails if one no longer fits.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { writeLicences } from "./licences.js";

const PATCHES = [
  // A span's /ActualText is not passed on: https://github.com/mozilla/pdf.js/pull/20014. `Je` decodes a PDF string.
  [
    'type:"beginMarkedContentProps",',
    '$&actualText:typeof me[1]?.get?.("ActualText")=="string"?Je(me[1].get("ActualText")):void 0,',
  ],
  // A glyph for a letter with its mark is given no width, and so is followed by a false space.
  [String.raw`|(\\p{Mn})|`, String.raw`|^(\\p{Mn}+)$$|`],
  // Right-to-left text is reversed letter by letter, though a ligature's letters are already in reading order.
  [
    "m||lt.str.push(xs)",
    String.raw`m||lt.str.push(/^[\p{scx=Arab}\p{sc=Hebr}]+$$/u.test(xs)?[...xs.normalize("NFKC")].reverse().join(""):xs)`,
  ],
];
const NOTICE =
  "// pdf.js, copyright Mozilla Foundation, under the Apache License 2.0. Changed by itsy: see scripts/patch-pdfjs.js.";

let source = readFileSync("node_modules/unpdf/dist/pdfjs.mjs", "utf8");
for (const [original, replacement] of PATCHES) {
  if (source.split(original).length !== 2) throw new Error(`pdf.js does not have exactly one ${original} to patch`);
  source = source.replace(original, replacement);
}
mkdirSync("dist/pdfjs", { recursive: true });
writeFileSync("dist/pdfjs/pdfjs.js", `${NOTICE}\n${source}`);
writeLicences("dist/pdfjs", ["unpdf"]);
// unpdf leaves out the text of pdf.js's licence, which TypeScript has too.
copyFileSync("node_modules/typescript/LICENSE", "dist/pdfjs/APACHE-2.0.txt");
