import { expect, test } from "vitest";
import { readMessages } from "../config/owner-messages.ts";
import { DIALOG_MESSAGES } from "./dialog.ts";
import { PAGE_MESSAGES } from "./page.ts";
import { MESSAGES } from "./table.ts";
import { PLACEHOLDER, Translator } from "./translator.ts";

const translator = (preferences, owner = {}) => new Translator(MESSAGES, readMessages(owner), preferences);

test("every row has every language, with the placeholders of its English, and no key is in both files", () => {
  const placeholdersOf = (text) => new Set((text.other ?? text).match(PLACEHOLDER));
  for (const [key, row] of Object.entries(MESSAGES)) {
    expect(Object.keys(row).sort(), key).toEqual(["ar", "de", "en", "es", "fr", "ja", "pt", "ru", "zh"]);
    for (const text of Object.values(row)) expect(placeholdersOf(text), key).toEqual(placeholdersOf(row.en));
  }
  expect(Object.keys(PAGE_MESSAGES).filter((key) => key in DIALOG_MESSAGES)).toEqual([]);
});

test.each([
  [["de-AT"], "de", "ltr"],
  [["PT_br"], "pt", "ltr"],
  [["", "not a tag", "constructor", "nl", "ar-EG", "fr"], "ar", "rtl"],
  [["en-GB", "de"], "en", "ltr"],
  [["del"], "en", "ltr"],
  [[], "en", "ltr"],
])("a reader of %j gets %s", (preferences, language, direction) => {
  expect(translator(preferences)).toMatchObject({ language, direction });
});

test("a count takes its language's plural form and digits", () => {
  const counts = (tag, ...numbers) => numbers.map((count) => translator([tag]).text("result-count", { count }));
  expect(counts("de", 1, 1200)).toEqual(["1 Ergebnis", "1.200 Ergebnisse"]);
  expect(counts("ru", 21, 3, 11)).toEqual(["21 результат", "3 результата", "11 результатов"]);
  expect(counts("ar", 2)).toEqual(["نتيجتان"]);
});

test("a value is never read as a placeholder, and may be markup", () => {
  expect(translator([]).text("no-results", { query: "{query} $&" })).toBe("No results for “{query} $&”");
  const query = { tag: "b" };
  expect(translator([]).parts("no-results", { query })).toEqual(["No results for “", query, "”"]);
});

test("an owner's texts come first, then the wider language's, then English with its own plurals", () => {
  const owner = { pt_pt: { search: "Procurar" }, fa: { close: "بستن" }, en: { search: "Find" } };
  const [portuguese, persian] = [translator(["pt-PT"], owner), translator(["fa-IR"], owner)];
  expect([portuguese.text("search"), portuguese.text("close")]).toEqual(["Procurar", "Fechar"]);
  expect(translator(["pt-BR"], owner).text("search")).toBe("Pesquisar");
  expect([persian.direction, persian.text("close"), persian.text("search")]).toEqual(["rtl", "بستن", "Find"]);
  expect(persian.text("result-count", { count: 0 })).toBe("0 results");
});

test.each([
  [{ nl: { serch: "Zoeken" } }, 'unknown key "serch" in [messages.nl]; did you mean "search"?'],
  [
    { nl: { "no-results": "Niets voor {q}" } },
    "unknown placeholder {q} for no-results in [messages.nl]; it takes {query}",
  ],
  [{ nl: { "result-count": { one: "1" } } }, "must have the plural form other"],
  [{ nl: { "result-count": { other: "{ count }" } } }, "unknown placeholder { count }"],
  [{ nl: { close: { other: "Sluiten" } } }, "counts nothing"],
  [{ nl: { close: 3 } }, "must be a text in quotes"],
  [{ dutch: {} }, "must be named by a language tag"],
  [{ search: "Zoeken" }, "a table for each language"],
])("%j is refused", (given, complaint) => {
  expect(() => readMessages(given)).toThrow(complaint);
});
