import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { folderOf } from "./support/folder.ts";
import { pdf } from "./support/pdf.ts";

const pageFor = async (engine, query) => (await engine.search(query)).hits[0]?.section?.title;

test("East Asian text that relies on a predefined CMap is found beside the Latin", async () => {
  const { crawl, engine } = await folderOf({ "a.pdf": readFileSync("test/fixtures/scans/cmaps.pdf") });
  await crawl();
  const pages = await Promise.all(["図書館", "博物馆", "도서관"].map((query) => pageFor(engine, query)));
  expect(pages).toEqual(["Page 1", "Page 2", "Page 3"]);
});

test("a hit in a short PDF names the page that has the most of the words", async () => {
  const { crawl, engine } = await folderOf({
    "a.pdf": pdf([["A heron stands."], ["An otter swims."], ["The heron eats a perch."], ["Otter and perch."]]),
    "walrus.pdf": pdf([["This opening paragraph is long enough to be taken for an introduction."], ["A walrus."]]),
  });
  await crawl();
  const expected = { heron: 1, swims: 2, "heron perch": 3, "otter perch": 4, '"a perch"': 3, eating: 3, walrus: 2 };
  for (const [query, page] of Object.entries(expected))
    expect([query, await pageFor(engine, query)]).toEqual([query, `Page ${page}`]);
});
