import fc from "fast-check";
import { expect, test } from "vitest";
import { linkTarget } from "../link-target.ts";
import { LinkResolver } from "./link-resolver.ts";
import { readHtml } from "./page.ts";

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
  "\n",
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

const href = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(""));
const pages = fc.tuple(fc.constantFrom(...BASES), fc.array(href, { maxLength: 20, size: "max" }));

test("what it remembers is what the URL parser gives", () => {
  fc.assert(
    fc.property(pages, ([base, hrefs]) => {
      const resolver = new LinkResolver(base, base);
      for (const one of hrefs) expect(resolver.resolve(one), one).toBe(linkTarget(one, base, base));
    }),
    { numRuns: 500 },
  );
});

test("the kernel's short cut gives what the URL parser does", async () => {
  await fc.assert(
    fc.asyncProperty(pages, async ([base, hrefs]) => {
      const markup = hrefs.map((one) => `<a href="${one}">Tea</a>`).join("");
      const { links } = await readHtml({ markup, isXhtml: false }, base);
      const leaving = hrefs.filter((one) => !/^(?:#|$)/.test(one));
      const targets = leaving.map((one) => linkTarget(one, base, base)).filter((url) => url !== null && url !== base);
      expect(links.links.urls).toEqual([...new Set(targets)]);
    }),
    { numRuns: 500 },
  );
});
