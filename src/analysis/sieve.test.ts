import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "./fold.ts";
import { TokenSieve } from "./sieve.ts";
import { tokenize } from "./tokenize.ts";

const pieces =
  "a|I|e|the|The|Tea|te|mail|js|addFruit|32|GB|000|01742|é|É|ß|ｔ|新幹|’|\u00ad|\u00a0|'|,|.|-|--|_|::|->|@|+|#|(| | | |\n";
const texts = fc
  .array(fc.constantFrom(...pieces.split("|")), { minLength: 1, maxLength: 40 })
  .map((all) => all.join(""));

function collect(text, find) {
  const tokens = [];
  find((start, end, _, kind) => tokens.push({ start, end, kind, form: fold(text.slice(start, end)) }));
  return tokens;
}

test("a sieve finds every token that tokenising the whole text would", () => {
  const property = fc.property(texts, fc.nat(), fc.nat(4), (text, choice, prefixLength) => {
    const all = collect(text, (sink) => tokenize(text, 0, sink)).filter(({ form }) => form !== "");
    fc.pre(all.length > 0);
    const { form } = all[choice % all.length];
    const prefix = form.slice(0, prefixLength);
    const isWanted = (token) => (prefix ? token.form.startsWith(prefix) : token.form === form);
    const sieve = prefix ? new TokenSieve(["other"], [prefix]) : new TokenSieve(["other", form], []);
    expect(collect(text, (sink) => sieve.findIn(text, sink)).filter(isWanted)).toEqual(all.filter(isWanted));
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

test("a version is found with its v", () => {
  const text = "since v1.2 and more";
  const found = collect(text, (sink) => new TokenSieve(["1.2"], []).findIn(text, sink));
  expect(found).toContainEqual(expect.objectContaining({ start: 6, end: 10, form: "1.2" }));
});
