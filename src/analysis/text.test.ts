import fc from "fast-check";
import { stem as referenceStem } from "porter2";
import { expect, test } from "vitest";
import { hasPositions } from "../index/terms/format.ts";
import { fold } from "./fold.ts";
import { loadStemmers, stemOf } from "./stem.ts";
import { formsOf, takesPosition, tokensOf } from "./tokens.ts";

test.each([
  ["max_wal_size", "max@0 wal@1 size@2 max_wal_size@0"],
  ["addFreshFruit()", "addfreshfruit@0 add@0 fresh@0 fruit@0"],
  ["HTTPServer URLs", "httpserver@0 http@0 server@0 urls@1"],
  ["C++, C# and C", "c++@0 c#@1 and@2 c@3"],
  ["std::string", "std@0 ::@1 string@1 std::string@0"],
  ["a ->> b.", "a@0 ->>@1 b@1"],
  ["ls [-T|--no-all]", "ls@0 t@1 -T@1 no@2 all@3 noall@2 --noall@2"],
  ["Really?! ------ yes...", "really@0 yes@1"],
  ["32GB 3fa9c1", "32gb@0 32@0 gb@0 3fa9c1@1"],
  ["1,000 1,2", "1@0 000@1 1000@0 1@2 2@3"],
  ["0042", "0042@0 42@0"],
  ["3.11.2.", "3@0 11@1 2@2 3.11.2@0"],
  ["Wi-Fi", "wi@0 fi@1 wifi@0"],
  ["__init__", "init@0 __init__@0"],
  ["新幹線", "新@0 幹@1 新幹@0 線@2 幹線@1"],
  ["hy\u00adphen", "hyphen@0"],
])("%s", (text, expected) => {
  expect(
    tokensOf(text)
      .map(({ form, position }) => `${form}@${position}`)
      .join(" "),
  ).toBe(expected);
});

test.each([
  ["CAFE\u0301", "cafe"],
  ["Ｆｕｌｌ", "full"],
  ["ﬁnal", "final"],
  ["Straße", "strasse"],
  ["İstanbul", "istanbul"],
  ["ΟΔΌΣ", "οδοσ"],
  ["Ёлка", "елка"],
  ["мой", "мой"],
  ["ｶﾞ", "ガ"],
  ["كِتَاب", "كتاب"],
])("%s folds to %s", (token, form) => expect(fold(token)).toBe(form));

test("tokens lie within the text, and words take each position in turn", () => {
  const unit = fc.oneof(
    fc.constantFrom(..."aZ90_.,'-:+#>[ \ufe0f\u00ad\u0301新ก😀\ud800"),
    fc.string({ unit: "binary", maxLength: 1 }),
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
      const tokens = tokensOf(text);
      const words = tokens.filter(takesPosition);
      expect(words.map(({ position }) => position)).toEqual([...words.keys()]);
      // An operator stands at the position of the word after it, which need not be there.
      const lastFor = (kind) => words.length - (kind === "operator" || kind === "infix" ? 0 : 1);
      const isSound = ({ start, end, position, kind }) =>
        start < end && end <= text.length && position <= lastFor(kind);
      expect(tokens.filter((token) => !isSound(token))).toEqual([]);
      // The positions of one term are written as gaps, so they must not fall.
      for (const { form } of tokens) {
        const own = tokens.filter((token) => token.form === form && hasPositions(form)).map(({ position }) => position);
        expect(own).toEqual(own.toSorted((a, b) => a - b));
      }
    }),
    { numRuns: 2000 },
  );
});

test("letter case never moves a position", () => {
  fc.assert(
    fc.property(fc.string(), (text) => void expect(formsOf(text)).toEqual(formsOf(text.toLowerCase()))),
    { numRuns: 500 },
  );
});

test("stems follow the language", async () => {
  await loadStemmers(["de", "ru", "fr", "bg"]);
  const pairs = [
    ["en", "Picking", "picked"],
    ["de", "Häuser", "Haus"],
    ["ru", "книги", "книга"],
    ["fr", "mangées", "manger"],
    ["bg", "промени", "промяна"],
    ["bg", "ученици", "ученик"],
  ];
  expect(pairs.filter(([language, a, b]) => stemOf(a, language) !== stemOf(b, language))).toEqual([]);
});

test("English stems are those of the reference, which older indexes hold", () => {
  const parts = fc.constantFrom(
    ..."abcdefghijklmnopqrstuvwxyzaeiouysэ",
    ...`ski skies dying news early only gener commun arsen inning succeed sses ies ied us eed ed ing ly tt ll at bl iz
      ational tional enci anci abli entli izer ization ator alism aliti alli fulness ousli iveness iviti biliti fulli
      lessli logi li alize icate iciti ical ful ness ative ance ence er able ible ant ement ent ism ous ive sion`.split(
      /\s+/,
    ),
  );
  const words = fc.array(parts, { minLength: 1, maxLength: 5 }).map((chosen) => chosen.join(""));
  fc.assert(
    fc.property(words, (word) => stemOf(word, "en") === referenceStem(word)),
    { seed: 1, numRuns: 30_000 },
  );
});
