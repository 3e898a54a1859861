import fc from "fast-check";
import { expect, test } from "vitest";
import { read } from "../../../test/support/documents.ts";
import { fixture } from "../../../test/support/mail.ts";

const NAMES = ["attachments.eml", "iso-2022-jp.eml", "koi8-r.eml", "chromium.mhtml"];
const OUTLOOK = ["unicode.msg", "rtf-only.msg", "cp932.msg"];
const OTHERS = ["contacts.vcf", "calendar.ics", "format-3.ipynb", "format-4.ipynb"];
const SYNTAX = [
  "\n",
  "\r\n\r\n",
  "\n ",
  "=",
  "=?",
  "?=",
  ";",
  ":",
  '"',
  "\\",
  "--",
  "\x1b$B",
  "\0",
  "\xff\xff\xff\xff",
];

test.each([...NAMES, ...OUTLOOK, ...OTHERS])("a damaged %s gives text or a cause", async (name) => {
  const piece = fc.oneof(fc.constantFrom(...SYNTAX), fc.nat(255).map(String.fromCharCode));
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), piece), { minLength: 1, maxLength: 12 });
  const check = async (changes, cut) => {
    const bytes = fixture(name);
    for (const [at, text] of changes) bytes.write(text, at % bytes.length, "latin1");
    const result = await read(name, bytes.subarray(0, cut === null ? undefined : cut % bytes.length));
    // The message of a JavaScript error does not start like this.
    if (result.kind === "failed") expect(result.detail).toMatch(/^its? /);
    else expect([result.title, result.sender, ...result.texts].join()).not.toMatch(/[^\P{Cc}\n\t]/u);
  };
  const property = fc.asyncProperty(edits, fc.option(fc.noBias(fc.nat()), { freq: 2 }), check);
  await fc.assert(property, { numRuns: Number(process.env.FC_RUNS ?? 60) });
});
