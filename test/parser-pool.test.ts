import { expect, onTestFinished, test } from "vitest";
import { detectLanguage } from "../src/document/language.ts";
import { ParserPool } from "../src/formats/parser-pool.ts";

test("pages that wait for a thread are read in the order that they came", async () => {
  const [parsers, { signal }] = [new ParserPool(), new AbortController()];
  onTestFinished(() => parsers.stop());
  const page = { url: "https://example.com/", headers: { "content-type": "text/html" }, body: Buffer.from("<p>Tea") };
  const request = { ...page, extractOptions: { language: "en" }, expectListing: false };
  const order = [];
  await Promise.all(Array.from({ length: 2000 }, (_, i) => parsers.parse(request, signal).then(() => order.push(i))));
  // Each thread has up to 64 at once, and they may pass each other there.
  expect(Math.max(...order.slice(0, 1000))).toBeLessThan(1500);
});

test("threads are stopped for being idle only when no page is with them, and start again for the next", async () => {
  const [parsers, { signal }] = [new ParserPool(), new AbortController()];
  onTestFinished(() => parsers.stop());
  const page = { url: "https://example.com/", headers: { "content-type": "text/html" }, body: Buffer.from("<p>Tea") };
  const request = { ...page, extractOptions: { language: "en" }, expectListing: false };
  const running = parsers.threads.run("parseResponses", [request], Number.POSITIVE_INFINITY);
  const first = await parsers.threads.start();
  await parsers.threads.stopIfIdle();
  expect((await running).results).toMatchObject([{ kind: "page" }]);
  await parsers.threads.stopIfIdle();
  expect(first.threads).toEqual([]);
  expect(await parsers.parse(request, signal)).toMatchObject({ kind: "page" });
});

test("a thread's packed copy of the language detector agrees with the library", async () => {
  const [parsers, { signal }] = [new ParserPool(), new AbortController()];
  onTestFinished(() => parsers.stop());
  const samples = {
    de: "Grüner Tee wird mit Wasser aufgegossen, das nicht mehr kocht, und zieht zwei Minuten.",
    fr: "Le thé vert se prépare avec une eau qui ne bout plus, et infuse pendant deux minutes.",
    ru: "Зелёный чай заваривают водой, которая уже не кипит, и настаивают две минуты.",
    ja: "緑茶は少し冷ましたお湯で淹れて、二分ほど待ちます。",
    en: "Brewing green tea",
  };
  for (const [language, text] of Object.entries(samples)) {
    const page = {
      url: "https://example.com/",
      headers: { "content-type": "text/html" },
      body: Buffer.from(`<p>${text}`),
    };
    const { document } = await parsers.parse(
      { ...page, extractOptions: { language: "en" }, expectListing: false },
      signal,
    );
    expect([document.language, await detectLanguage(text, "en")]).toEqual([language, language]);
  }
});
