import fc from "fast-check";
import { expect, test } from "vitest";
import { parseQuery } from "./syntax.ts";

function show(node) {
  if (node.kind === "filter") return `${node.name}=${node.value}`;
  if (node.kind === "not") return `not(${show(node.node)})`;
  if (node.nodes) return `${node.kind}(${node.nodes.map(show).join(", ")})`;
  return node.kind === "text" ? node.text : `${node.kind}(${node.text})`;
}

test.each([
  ["a b OR c d", "a | or(b, c) | d"],
  ['"green tea" -“black tea” repl*', "phrase(green tea) | not(phrase(black tea)) | prefix(repl)"],
  ["(a b) OR -(c OR d)", "or(and(a, b), not(or(c, d)))"],
  ['Site:example.com/docs meta.Aisle:"dry goods"', "site=example.com/docs | meta.aisle=dry goods"],
  ["(lang:de OR lang:fr) after:2026-03", "or(lang=de, lang=fr) | after=2026-03"],
  ["(count(*) OR f())", "or(count(*), f())"],
  ["std::string site: before:lunch --force a-b", "std::string | site: | before:lunch | --force | a-b"],
  ["https://example.com/a?b=c", "https://example.com/a?b=c"],
  ["OR a or b OR", "OR | a | or | b | OR"],
  ['"open', '" | open'],
  ["((a b", "and(a, b)"],
  ["a) b", "a) | b"],
])("%s", (query, expected) => expect(parseQuery(query).map(show).join(" | ")).toBe(expected));

test("no query is an error, and none loses a word", () => {
  const unit = fc.constantFrom("(", ")", '"', "-", " ", " OR ", "*", ":", "site:", "x", "\n");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 25 }), (query) => {
      expect(parseQuery(query).map(show).join().replaceAll("prefix", "").split("x").length).toBe(
        query.split("x").length,
      );
    }),
    { numRuns: 3000 },
  );
  expect(parseQuery(`${"-(".repeat(2000)}x`)).toHaveLength(1);
});
