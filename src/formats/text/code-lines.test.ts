import fc from "fast-check";
import { expect, test } from "vitest";
import { readCode } from "./plain.ts";

test("each block of source code knows the line at which it starts", () => {
  const piece = fc.constantFrom(
    "\n",
    "\r\n",
    "\r",
    "\n\n\n",
    " \t",
    "\f",
    "word ",
    "long ".repeat(900),
    "x".repeat(9000),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (pieces) => {
      const source = pieces.join("");
      const lines = source.replaceAll("\f", " ").split(/\r\n?|\n/);
      const { blocks, firstLines } = readCode({ url: "file:///a.c", body: Buffer.from(source), type: "c" });
      for (const [index, { text }] of blocks.entries())
        for (const [i, line] of text.split("\n").entries())
          expect(lines[firstLines[index] - 1 + i].includes(line)).toBe(true);
    }),
    { numRuns: 200 },
  );
});
