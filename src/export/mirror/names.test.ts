import fc from "fast-check";
import { expect, test } from "vitest";
import { normalizeUrl } from "../../url/normalize.ts";
import { nameFiles } from "./names.ts";

const PAGE = ["html", "htm"];

test.each([
  ["/", PAGE, "e.com/index.html"],
  [":8080/docs/a.HTM", PAGE, "e.com_8080/docs/a.HTM"],
  ["/list.php?a=1&b=x/y", PAGE, "e.com/list.php@a=1&b=x_y.html"],
  ["/site.css?v=2", ["css"], "e.com/site@v=2.css"],
  ["/caf%C3%A9/..%2F..%2Fx", [], "e.com/café/_._.._x"],
  ["/aux/con.txt", [], "e.com/_aux/_con.txt"],
  ["/.git//config", [], "e.com/_git/_/config"],
])("%s", (rest, extensions, path) => {
  expect([...nameFiles([{ url: `https://e.com${rest}`, extensions }]).values()]).toEqual([path]);
});

test("any URLs get paths that every system keeps apart, and within the mirror", () => {
  const pieces = "a A / / / . %2E %2F %5C ? = : * %00 %20 %FF é e%CC%81 É ß SS con NUL .html index 😀 _long".split(" ");
  const url = fc
    .string({ unit: fc.constantFrom(...pieces, "x".repeat(90), "字".repeat(40)), maxLength: 7 })
    .chain((rest) =>
      fc.constantFrom("http://e.com/", "https://e.com/", "http://con/").map((at) => normalizeUrl(at + rest)),
    );
  const wanted = fc.uniqueArray(fc.record({ url, extensions: fc.constantFrom(PAGE, []) }), {
    selector: (item) => item.url,
    size: "large",
    maxLength: 80,
  });
  const fold = (path) => path.normalize("NFD").toUpperCase();
  fc.assert(
    fc.property(wanted, (items) => {
      const paths = [...nameFiles(items).values()];
      expect(new Set(paths.map(fold)).size).toBe(items.length);
      for (const path of paths) {
        expect(path.length).toBeLessThan(200);
        expect(paths.some((other) => fold(other).startsWith(`${fold(path)}/`))).toBe(false);
        for (const name of path.split("/")) {
          expect(name).not.toMatch(/^$|^\.|[. ]$|[<>:"\\|?*\p{Cc}]|^(?:con|nul)(?:\.|$)/iu);
          expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
        }
      }
    }),
  );
});
