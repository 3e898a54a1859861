import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab } from "../support/browser.ts";
import { folderOf } from "../support/folder.ts";
import { gif } from "../support/pictures.ts";
import { startServer } from "../support/server.ts";

const GUIDE = `---
title: Guide
---
Prices are ~~ten~~ <del>nine</del> eight pence[^cost]. See [the pots](../pots/#clay) and [the key](../.hidden.md).

## Steps

3. Boil
   - gently
   - [x] done
4. Steep sencha

![A heron](/art/heron.gif) ![A hidden one](../.hidden.gif) <img src="../art/heron.gif" width="60" alt="Small" onload="alert()">

<script>document.title = "run"</script><style>body { display: none }</style><!-- a remark -->
<form action="/sign-out"><button>Press</button></form>

[Run](javascript:alert()) <a href=" JavaScript:alert()" onclick="alert()">Walk</a> <iframe src="/"></iframe>

[^cost]: Each.
`;

async function serveNotes() {
  const folder = await folderOf({
    "notes/guide.md": GUIDE,
    "pots/README.md": "# Pots\n\n## Clay\n\nIt breathes.",
    "art/heron.gif": gif(400, 300),
    "art/red-panda.gif": gif(400, 300),
    ".hidden.md": "hidden",
    ".hidden.gif": gif(400, 300),
  });
  const server = await startServer([folder.root]);
  await server.settled();
  return { ...server, folder, tab: await newTab() };
}

const widthsOf = (images) => images.evaluateAll((all) => all.map(({ naturalWidth }) => naturalWidth));

test("a Markdown file keeps its numbers, nesting, links, pictures and struck-out text, and none of its markup runs", async () => {
  const { url, tab } = await serveNotes();
  await tab.goto(`${url}/?q=sencha`);
  await tab.getByRole("link", { name: "Guide Steps" }).click();
  await expectText(tab, ":target", "Steps");
  const copy = tab.locator(".copy");
  const textsOf = (selector) => copy.locator(selector).allTextContents();
  expect(await textsOf("h1, :is(s, del)")).toEqual(["Guide", "ten", "nine"]);
  expect(await textsOf('ol[start="3"] > li > ul > li')).toEqual(["gently", "☑ done"]);
  await expect.poll(() => widthsOf(copy.locator("img"))).toEqual([400, 400]);
  expect(await textsOf("a")).toEqual(["cost", "the pots"]);
  expect(await textsOf("script, style, form, button, iframe, [onload], [onclick]")).toEqual([]);
  expect(await copy.textContent()).toMatch(/and the key\..*A hidden one.*Run Walk.*cost\s+Each\./s);
  expect(await copy.textContent()).not.toMatch(/document|display|remark|title:/);
  await expectAccessible(tab);

  await tab.getByRole("link", { name: "the pots" }).click();
  await expectText(tab, ":target", "Clay");
});

test("a blocked picture is left out, and a file that has gone opens as its stored text, with its lists", async () => {
  const { url, tab, folder, itsy } = await serveNotes();
  await itsy.run("block", folder.at("art/heron.gif"));
  await tab.goto(`${url}/copy?url=${folder.url("notes/guide.md")}`);
  await expectText(tab, ".copy", "A heron");
  expect(await tab.locator(".copy img").count()).toBe(0);

  rmSync(folder.at("notes/guide.md"));
  await tab.reload();
  await expectText(tab, ".banner", "as it was stored");
  expect(await tab.locator(".copy ol > li > p").allTextContents()).toEqual(["Boil", "Steep sencha"]);
  await expectText(tab, ".copy ol > li > ul > li", "gently");
  await expectAccessible(tab);
});

test("a folder's pictures are shown under Images, and counted", async () => {
  const { url, tab } = await serveNotes();
  await tab.goto(`${url}/?q=art&tab=images`);
  await expectText(tab, ".summary", "2 images");
  await expect.poll(() => widthsOf(tab.locator(".images img"))).toEqual([400, 400]);
  await tab.getByRole("link", { name: "red panda" }).click();
  await tab.waitForURL(/art\/red-panda\.gif$/);
});
