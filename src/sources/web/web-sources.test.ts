import fc from "fast-check";
import { expect, test } from "vitest";
import { ResolvedSource } from "../resolved-source.ts";
import { Credentials } from "./net/credentials.ts";
import { WebSources } from "./web-sources.ts";

const url = fc
  .tuple(fc.constantFrom("a.org", "x.a.org", "b.org"), fc.constantFrom("/", "/d", "/d/", "/d/e/", "/d/e/f", "/g?h=/d/"))
  .map(([host, path]) => `https://${host}${path}`);
const source = fc.record({
  seed: url,
  scope: fc.constantFrom("path", "host", "domain", "web"),
  exclude: fc.constantFrom([], ["/d/e/**"]),
  isListing: fc.boolean(),
});

function profileOf(id, { seed, isListing, ...options }) {
  const stored = { id, kind: "web", seed, root: null, isListing };
  return new ResolvedSource(stored, options, new Credentials(seed, [], undefined), null);
}

test("the narrowest source is the one that a scan of all would find", () => {
  fc.assert(
    fc.property(fc.array(source, { minLength: 1 }), url, (sources, target) => {
      const all = sources.map((one, id) => profileOf(id, one));
      const finder = all.at(-1);
      const [expected] = all
        .filter((resolved) => resolved === finder || resolved.crawlScope.covers(target))
        .sort((a, b) => b.crawlScope.narrowness - a.crawlScope.narrowness || a.source.id - b.source.id);
      expect(new WebSources(all).narrowestFor(target, finder).source.id).toBe(expected.source.id);
    }),
  );
});

test("of thousands of sources on one host, a URL is held against only those around it", () => {
  const all = Array.from({ length: 2000 }, (_, id) => profileOf(id, { seed: `https://a.org/${id}/` }));
  const webSources = new WebSources(all);
  const asked = [];
  for (const { source, crawlScope } of all) crawlScope.covers = () => asked.push(source.id) > 0;
  expect([webSources.narrowestFor("https://a.org/1234/a", all[0]).source.id, asked]).toEqual([1234, [1234]]);
});
