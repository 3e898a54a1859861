import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab, openAndAwaitFocus } from "../support/browser.ts";
import { serveSite, startServer } from "../support/server.ts";
import { manyPages, page, typed } from "../support/site.ts";

const dated = (day) => `<meta property="article:published_time" content="${day}">`;
const SITE = {
  "/sencha": page(
    "Sencha",
    '<p>A green tea from Japan.</p><img src="/leaf.svg" alt="A tea leaf" width="300" height="200"><h2 id="brewing">Brewing</h2><p>Use cooler water.</p>',
    dated("2020-01-01"),
  ),
  "/assam": page("Assam", "<p>Strong and malty, this black tea takes milk well at breakfast.</p>", dated("2024-01-01")),
  "/shai": '<html lang="ar"><title>الشاي</title><p>الشاي الأخضر مشروب ساخن tea</p>',
  "/leaf.svg": typed("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 3 2"/>'),
  ...manyPages(15),
};

test("without scripts, a search can be made, corrected, filtered, sorted and paged", async () => {
  const { url, site, admin } = await serveSite(SITE);
  const tab = await newTab({ javaScriptEnabled: false });
  const search = async (query) => {
    await tab.getByRole("searchbox").fill(query);
    await tab.keyboard.press("Enter");
  };
  await tab.goto(url);
  await search("shraed");
  await expectText(tab, ".spelling", "Showing results for shared");
  await tab.getByRole("link", { name: "Next" }).click();
  await expect.poll(() => tab.locator(".hit").count()).toBe(5);

  await search("tea");
  await tab.locator("summary", { hasText: "Best first" }).click();
  await tab.getByRole("link", { name: "Newest first" }).click();
  await expectText(tab, ".hit h2", "Assam");
  await tab.locator("summary", { hasText: "Language" }).click();
  await tab.getByRole("link", { name: "Arabic" }).click();
  await expectText(tab, ".hit h2", "الشاي");

  await tab.goto(`${url}/?q=cooler+milk`);
  await expectText(tab, ".hit:has(.section) .notes", "Missing: milk");
  await tab.getByRole("link", { name: "Sencha Brewing" }).click();
  expect(tab.url()).toBe(site.url("/sencha#brewing"));
  await expect.poll(async () => (await admin("report")).json().clicked, { timeout: 20_000 }).toBe(1);
});

test("with scripts, results follow the typing, the keyboard opens one, and Back returns to them", async () => {
  const { url, site, admin } = await serveSite(SITE);
  const tab = await newTab();
  await openAndAwaitFocus(tab, url);
  await tab.keyboard.type("green jap", { delay: 90 });
  await expectText(tab, ".suggestions a", "green japan");
  await expectText(tab, ".hit h2", "Sencha");
  await expect.poll(() => tab.url()).toBe(`${url}/?q=green+jap`);
  await expectText(tab, "#announcer", " results");

  await tab.keyboard.press("ArrowDown");
  await tab.keyboard.press("Enter");
  await tab.waitForURL(site.url("/sencha"));
  await tab.goBack();
  await expectText(tab, ".hit h2", "Sencha");
  const { topQueries } = (await admin("report")).json();
  expect(topQueries).toMatchObject([{ query: "green jap", clicked: 1 }]);

  await tab.keyboard.press("/");
  await tab.getByRole("searchbox").fill("leaf");
  await expect.poll(() => tab.url()).toBe(`${url}/?q=leaf`);
  await tab.getByRole("link", { name: "Images" }).click();
  await expectText(tab, ".images li", "A tea leaf");
  await tab.goBack();
  await expect.poll(() => tab.locator(".images").count()).toBe(0);
});

test("every state of the page is accessible, in any owner's colour", async () => {
  const { url, site } = await serveSite(SITE, ["--color", "yellow"]);
  const empty = await startServer();
  const tab = await newTab();
  const paths = ["/", "/?q=tea+zebra", "/?q=shraed&page=2", "/?q=الشاي", "/?q=leaf&tab=images", "/?q=qqqqqq", "/none"];
  for (const address of [...[...paths, `/copy?url=${site.url("/sencha")}`].map((path) => url + path), empty.url]) {
    await tab.goto(address);
    await expectAccessible(tab);
  }
  await openAndAwaitFocus(tab, url);
  await tab.keyboard.type("te");
  await tab.locator("summary", { hasText: "Language" }).click();
  await expectAccessible(tab);
});
