import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab, openAndAwaitFocus } from "../support/browser.ts";
import { serveSite, startServer } from "../support/server.ts";
import { filler, manyPages, page, typed } from "../support/site.ts";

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

const focused = (tab) => tab.evaluate("document.activeElement.textContent");

test("the arrow keys work on arrival, after Enter, and after Back, where they go on from the hit that was opened", async () => {
  const { url } = await serveSite(SITE);
  const tab = await newTab();
  await tab.goto(`${url}/?q=shared`);
  const titles = await tab.locator(".open").allTextContents();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await tab.keyboard.press(key);
  await tab.waitForURL(({ search }) => search === "");
  await tab.goBack();
  await expectText(tab, ".open:focus", titles[1]);
  await tab.keyboard.press("ArrowDown");
  expect(await focused(tab)).toBe(titles[2]);

  for (let i = 0; i < 8; i++) await tab.keyboard.press("ArrowDown");
  expect(await focused(tab)).toBe("Next");
  await tab.keyboard.press("Enter");
  await expectText(tab, ".pager", "Page 2");
  await tab.goBack();
  await expectText(tab, ".pager", "Page 1");
  await expectText(tab, ".open:focus", titles[1]);

  // The reader is among the old hits before the new ones arrive.
  const held = new Promise((resolve) => tab.route(/results\?q=milk&box/, resolve));
  await tab.getByRole("searchbox").evaluate((input) => (input.value = "milk"));
  for (const key of ["/", "Enter", "ArrowDown"]) await tab.keyboard.press(key);
  await (await held).continue();
  await expectText(tab, ".open:focus", "Assam");
});

test("a chosen filter keeps its siblings, stays in sight when the box is cleared, and dates are offered if there are any", async () => {
  const { url } = await serveSite({ ...SITE, "/tea": '<html lang="en-GB"><title>Builders</title><p>Strong tea.</p>' });
  const tab = await newTab();
  const menus = () => tab.locator(".filters summary").allTextContents();
  await tab.goto(`${url}/?q=shared`);
  expect(await menus()).toEqual([]);
  await tab.goto(`${url}/?q=tea&language=ar`);
  expect(await menus()).toEqual(["Language: Arabic"]);
  await tab.locator(".menu summary").click();
  await tab.getByRole("link", { name: "English 3", exact: true }).click();
  await expectText(tab, ".summary", "3 results");
  expect(await menus()).toEqual(["Language: English", "Date", "Best first"]);

  await tab.getByRole("searchbox").fill("");
  await expectText(tab, ".state", "Type a few words");
  await expectAccessible(tab);
  await tab.getByRole("link", { name: "Remove the filter English" }).click();
  await tab.waitForURL(`${url}/`);

  // A link's own filter is no choice of a menu, so no menu offers what lies outside it.
  await tab.goto(`${url}/?q=tea&filter=lang:ar`);
  expect(await menus()).toEqual([]);
  await tab.goto(`${url}/?q=tea&source=none`);
  await tab.getByRole("link", { name: "Remove the filter none" }).click();
  await expectText(tab, ".summary", "4 results");
});

test("an image hit opens with its picture in sight", async () => {
  const prose = (seed) => Array.from({ length: 40 }, (_, i) => `<p>${filler(seed + i, 60)}</p>`).join("");
  const picture = (name) => `<img src="/leaf.svg?${name}" alt="${name}" width="300" height="200">`;
  const long = `${prose(0)}<h2 id="pots">Pots</h2>${picture("kyusu")}${prose(100)}<p>A bowl, with its well-made lid:</p>${picture("gaiwan")}${prose(200)}`;
  const { url } = await serveSite({ ...SITE, "/long": page("Long", long) });
  const tab = await newTab();
  for (const name of ["kyusu", "gaiwan"]) {
    await tab.goto(`${url}/?q=${name}&tab=images`);
    await tab.locator(".images .open").click();
    const isInSight = (image) =>
      image.getBoundingClientRect().top > 0 && image.getBoundingClientRect().top < innerHeight;
    await expect.poll(() => tab.getByAltText(name).evaluate(isInSight), { timeout: 20_000 }).toBe(true);
  }
});
