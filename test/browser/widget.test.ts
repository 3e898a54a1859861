// The dialog's hits, keys and languages.
import { expect, test } from "vitest";
import { expectAccessible } from "../support/browser.ts";
import { message } from "../support/containers.ts";
import { commandIn, scratch } from "../support/itsy.ts";
import { filler, manyPages, page } from "../support/site.ts";
import {
  boxOf,
  dialogOf,
  expectOpen,
  expectStatus,
  expectTitles,
  launcherOf,
  searchFor,
  startManual,
} from "../support/widget.ts";

const selectedOf = (tab) => tab.getByRole("option", { selected: true });

test("Ctrl-K searches one version from another origin, by keyboard alone", async () => {
  const { site, tab, tag, visit } = await startManual();
  await visit(page("Docs", `<main><h1>Docs</h1></main>${tag('data-filter="inurl:/v2/" data-placeholder="Find tea"')}`));
  await expectAccessible(tab);
  await tab.keyboard.press("Control+k");
  await tab.getByPlaceholder("Find tea").waitFor();
  await tab.keyboard.type("kettl");
  await expectStatus(tab, "2 results");
  await expectTitles(tab, ["Brewing <img src=x>", "Pots"]);
  await expectAccessible(tab);
  await tab.keyboard.press("Escape");
  await launcherOf(tab).press("Enter");
  await tab.keyboard.press("Control+k");
  await tab.locator(".launcher:focus").press("Space");
  await tab.keyboard.press("ArrowDown");
  expect(await boxOf(tab).getAttribute("aria-activedescendant")).toBe(await selectedOf(tab).getAttribute("id"));
  const [other] = await Promise.all([tab.context().waitForEvent("page"), tab.keyboard.press("Control+Enter")]);
  await other.waitForURL(site.url("/v2/pots"));
  await expectOpen(tab, true);
  const isClick = (response) => response.url().endsWith("hit=1") && response.status() === 204;
  await Promise.all([tab.waitForResponse(isClick), selectedOf(tab).click({ button: "middle" })]);
  await boxOf(tab).press("Enter");
  await tab.waitForURL(site.url("/v2/pots"));
});

test("the hits follow data-filter, whether the dialog is open or closed", async () => {
  const { tab, tag, visit } = await startManual();
  await visit(page("Docs", tag('data-filter="inurl:/v1/"')));
  const setFilter = (filter) => tab.evaluate((value) => (document.scripts[0].dataset.filter = value), filter);
  await searchFor(tab, "kettle");
  await expectTitles(tab, ["Brewing"]);
  await setFilter("inurl:pots");
  await expectTitles(tab, ["Pots"]);
  expect(await tab.getByRole("link", { name: "All results" }).getAttribute("href")).toContain("filter=inurl%3Apots");
  await tab.keyboard.press("Escape");
  await setFilter("inurl:/v1/");
  await tab.keyboard.press("Control+k");
  expect(await tab.getByRole("option").allTextContents()).not.toContainEqual(expect.stringContaining("Pots"));
  await expectTitles(tab, ["Brewing"]);
});

test("an Enter before the hits opens the first, unless Escape or more typing takes it back", async () => {
  const { site, server, tab, visit } = await startManual();
  await visit();
  for (const [text, takeBack] of [
    ["boil", ["Escape", "Control+k"]],
    ["boi", ["l"]],
  ]) {
    server.child.kill("SIGSTOP");
    await searchFor(tab, text);
    for (const key of ["Enter", ...takeBack]) await tab.keyboard.press(key);
    await expectStatus(tab, "Searching…");
    server.child.kill("SIGCONT");
    await expectTitles(tab, ["Brewing"]);
    await expectOpen(tab, true);
    expect(tab.url()).toBe(site.url("/docs"));
  }
  await searchFor(tab, "pour");
  await tab.keyboard.press("Enter");
  await tab.waitForURL(site.url("/v2/pots"));
});

test("a drag out of the box or into it leaves the dialog open, and a click beside it closes it", async () => {
  const { tab, visit } = await startManual();
  await visit();
  await searchFor(tab, "kettle");
  const { x, y, width, height } = await boxOf(tab).boundingBox();
  const ends = [x + width / 2, 5];
  for (const [from, to] of [ends, ends.toReversed()]) {
    await tab.mouse.move(from, y + height / 2);
    await tab.mouse.down();
    await tab.mouse.move(to, y + height / 2, { steps: 3 });
    await tab.mouse.up();
    expect(await dialogOf(tab).count()).toBe(1);
  }
  await tab.mouse.click(5, 5);
  await expectOpen(tab, false);
});

test("the keys that end a composition are the input method's", async () => {
  const { site, tab, visit } = await startManual();
  await visit();
  await searchFor(tab, "");
  const devTools = await tab.context().newCDPSession(tab);
  await devTools.send("Input.imeSetComposition", { text: "kettle", selectionStart: 6, selectionEnd: 6 });
  await expectStatus(tab, "3 results");
  const press = (key) =>
    devTools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key, windowsVirtualKeyCode: 229 });
  for (const key of ["ArrowDown", "Escape", "Enter"]) await press(key);
  await devTools.send("Input.insertText", { text: "kettle" });
  // Safari sends this after the composition has ended.
  await press("Enter");
  expect([await selectedOf(tab).getAttribute("id"), tab.url()]).toEqual(["hit-0", site.url("/docs")]);
});

test("the count is of hits, not of their copies, and further hits come in place", async () => {
  const copies = [1, 2, 3].flatMap((topic) =>
    [1, 2, 3, 4].map((n) => [`/v${n}/t${topic}`, page(`Topic ${topic}`, `<p>oolong ${filler(100 + topic)}</p>`)]),
  );
  const { server, tab, visit } = await startManual({ pages: { ...manyPages(19), ...Object.fromEntries(copies) } });
  await visit();
  expect((await server.search("oolong")).total).toBe(12);
  await searchFor(tab, "oolong");
  await expectStatus(tab, "3 results");
  await searchFor(tab, "oolnog -zzz");
  await expectStatus(tab, "3 results · Searched for “oolong -zzz” · Leaving out pages with “zzz”");

  await searchFor(tab, "shared");
  await expectStatus(tab, "8 of about 19 results");
  await tab.getByRole("button", { name: "More results" }).click();
  await expectStatus(tab, "16 of about 19 results");
  expect(await selectedOf(tab).getAttribute("id")).toBe("hit-8");
  for (const key of ["PageDown", "PageDown", "ArrowDown"]) await tab.keyboard.press(key);
  await expectStatus(tab, "19 results");
  const [list, selected] = [await tab.getByRole("listbox").boundingBox(), await selectedOf(tab).boundingBox()];
  expect(selected.y >= list.y && selected.y + selected.height <= list.y + list.height).toBe(true);
  const { hits } = await server.search("shared", { limit: 20, prefix: true });
  await expectTitles(
    tab,
    hits.map(({ title }) => title),
  );
  expect(await tab.getByRole("button", { name: "More results" }).count()).toBe(0);
});

test("a folder's hit opens at its section, and a record's key is never a link", async () => {
  const long = (seed) => filler(seed, 900);
  const folder = scratch({
    "tea.html": page("Tea", `<h1>Tea</h1><p>${long(1)}</p><h2 id="steep">Steeping</h2><p>Sencha is brief.</p>`),
    "cake.md": `# Cake\n\n${long(2)}\n\n## Icing\n\nFondant is sweet.\n`,
  });
  const records = scratch({ "notes.jsonl": '{"url":"javascript:alert(1)","title":"Note","text":"Biscuits"}\n' });
  const { server, tab, visit } = await startManual({ args: [folder, `${records}/notes.jsonl`] });
  for (const [query, heading] of [
    ["sencha", "Steeping"],
    ["fondant", "Icing"],
  ]) {
    await visit();
    await searchFor(tab, query);
    await tab.getByRole("option", { name: heading }).click();
    await tab.locator(":target", { hasText: heading }).waitFor();
  }
  await visit();
  await searchFor(tab, "biscuits");
  expect(await tab.getByRole("option").getAttribute("href")).toContain(`${server.url}/copy?url=javascript`);
});

test("it speaks the page's language, else the browser's, with the owner's texts and from right to left", async () => {
  const config = '[messages.nl]\nsearch = "Zoeken"\nresult-count = { one = "één treffer", other = "{count} treffers" }';
  const itsy = commandIn(scratch({ "itsy.toml": config }));
  const { tab, tag, visit } = await startManual({ itsy, tabOptions: { locale: "fr-CA" } });
  await visit(`<!doctype html><title>Docs</title><main><h1>Docs</h1></main>${tag()}`);
  await tab.getByRole("button", { name: "Rechercher" }).click();
  await searchFor(tab, "boil");
  await expectStatus(tab, "1 résultat");
  const setLanguage = (language) => tab.evaluate((value) => (document.documentElement.lang = value), language);
  for (const [language, status, closer] of [
    ["de_AT", "1 Ergebnis", "Schließen"],
    ["nl-BE", "één treffer", "Close"],
    ["fi", "1 résultat", "Fermer"],
    ["ar", "نتيجة واحدة", "إغلاق"],
  ]) {
    await setLanguage(language);
    await expectStatus(tab, status);
    await tab.getByRole("button", { name: closer }).waitFor();
  }
  const leftOf = async (locator) => (await locator.boundingBox()).x;
  expect(await leftOf(tab.getByRole("button", { name: "إغلاق" }))).toBeLessThan(await leftOf(boxOf(tab)));
  expect(await leftOf(launcherOf(tab))).toBeLessThan(50);
  await expectAccessible(tab);
});

test("a hit shows its sender, its line, or that only its name is searchable", async () => {
  const files = { "a.eml": message("oolong"), "b.c": "int a;\nint sencha;\n", "matcha.bin": "\0" };
  const { tab, visit } = await startManual({ args: [scratch(files)] });
  await visit();
  for (const [query, note] of Object.entries({
    sencha: "Line 2",
    matcha: "Only its name",
    oolong: "ann@example.com",
  })) {
    await searchFor(tab, query);
    await tab.locator("itsy-search [role=option] :is(span, i)", { hasText: note }).waitFor();
  }
  expect(await selectedOf(tab).getAttribute("href")).toContain("/copy?url=");
});
