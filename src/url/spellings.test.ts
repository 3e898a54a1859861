import fc from "fast-check";
import { expect, test } from "vitest";
import { globTest } from "./glob.ts";
import { GlobSet } from "./spellings.ts";

const matches = (glob, url) => new GlobSet([glob]).match(url).has(0);

test.each([
  ["https://wiki.example/hr/**", "http://WWW.wiki.example.:80/hr/a"],
  ["/hr/**", "https://wiki.example/%2568r/a"],
  ["/hr/**", "https://wiki.example/hr%5Ca"],
  ["/hr/**", "https://wiki.example/hr./a"],
  ["/HR/**", "https://wiki.example/hr"],
  ["/hr/plan", "https://wiki.example/hr/plan/?print=1"],
  ["/hr/", "https://wiki.example/hr/index.html"],
  ["/hr", "https://wiki.example/hr/plan"],
  ["https://hr.example", "https://hr.example/plan"],
  ["/hr/index.html", "https://wiki.example/hr/"],
  ["*.pdf", "https://wiki.example/a.PDF?download"],
  ["/Führung/**", "https://wiki.example/fu%CC%88hrung/a"],
  ["/wiki?space=HR*", "https://wiki.example/wiki?space=hr&page=2"],
  ["memo:hr-*", "memo:HR-7"],
])("%s matches %s", (glob, url) => expect(matches(glob, url)).toBe(true));

test.each([
  ["/hr/**", "https://wiki.example/hrm/a"],
  ["/hr/**", "https://wiki.example/a?next=/hr/b"],
  ["/hr/**", "https://wiki.example/"],
  ["/hr", "https://wiki.example/hrm"],
  ["/index.html", "https://wiki.example/canteen"],
  ["/*;private=1", "https://wiki.example/canteen"],
  ["https://wiki.example/hr/**", "https://wiki.example:8443/hr/a"],
])("%s does not match %s", (glob, url) => expect(matches(glob, url)).toBe(false));

test("a glob matches at least what it would for --exclude", () => {
  const pieces = ["/", "a", "B", "%2F", "%C3%A9", "e\u0301", ".", "?", ";"];
  const text = (more) => fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 5 }).map((all) => all.join(""));
  const glob = fc
    .tuple(fc.constantFrom("/", "*", "https://h/", "http*"), text(["*", "/**/"]))
    .map((all) => all.join(""));
  const property = fc.property(fc.array(glob, { maxLength: 20 }), text([]), (globs, path) => {
    const url = `https://h/${path}`;
    const found = new GlobSet(globs).match(url);
    expect(globs.filter((one, i) => globTest([one])(url) && !found.has(i))).toEqual([]);
  });
  fc.assert(property, { numRuns: 2000, seed: 1 });
});
