import fc from "fast-check";
import { expect, test } from "vitest";
import { linkTarget } from "../link-target.ts";
import { LinkResolver } from "./link-resolver.ts";

const PIECES = [
  "../",
  "./",
  "/",
  "a",
  "B-1",
  "_x",
  ".",
  "..",
  "index.html",
  "?q=1",
  "#top",
  "%7e",
  " ",
  ":",
  "\\",
  "é",
];
const BASES = [
  "https://example.com/",
  "https://example.com/docs/v1/page.html?lang=en",
  "http://example.com:8080/a//b/",
  "https://example.com/shop;jsessionid=0123456789ABCDEF0123/cart",
  "file:///home/notes/a%20b/page.html",
];

test("its short cut gives what the URL parser does", () => {
  const href = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.constantFrom(...BASES), fc.array(href, { maxLength: 20, size: "max" }), (base, hrefs) => {
      const resolver = new LinkResolver(base, base);
      for (const one of hrefs) expect(resolver.resolve(one), one).toBe(linkTarget(one, base, base));
    }),
    { numRuns: 500 },
  );
});
