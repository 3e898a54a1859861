import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab } from "../support/browser.ts";
import { startServer } from "../support/server.ts";
import { hub, note, startSite } from "../support/site.ts";

test("an owner signs in, follows a crawl, blocks a page, reads the searches and removes the source", async () => {
  let release: (html: string) => void = () => {};
  const held = new Promise((resolve) => (release = resolve));
  const site = await startSite({
    "/": hub("/sencha", "/slow", "/gone"),
    "/sencha": note("sencha"),
    "/slow": () => held,
  });
  const { url, search } = await startServer();
  const tab = await newTab();
  const press = (name) => tab.getByRole("button", { name }).first().click();
  const follow = (name) => tab.getByRole("link", { name }).first().click();

  await tab.goto(`${url}/admin`);
  await expectAccessible(tab);
  await tab.getByLabel("Admin token").fill("owner-token");
  await press("Sign in");
  await tab.getByLabel("Address").fill(site.url());
  await press("Add and crawl");
  await expectText(tab, "[data-running]", "3 fetched");
  await expectAccessible(tab);
  release(note("slow"));
  await expectText(tab, ".rows li", "finished");
  await expectAccessible(tab);

  await follow("Pages");
  await expectText(tab, "#failed", "404");
  await tab.getByLabel("URL", { exact: true }).fill(site.url("/sencha"));
  await press("Explain");
  await expectText(tab, ".answer", "indexed");
  await expectAccessible(tab);
  await follow(`Block ${site.url("/sencha")}`);
  await press(`Block ${site.url("/sencha")}`);
  await expectText(tab, ".banner", "The block holds");
  expect((await search("sencha")).total).toBe(0);

  await follow("Searches");
  await expectText(tab, ".card:has(h2:text-is('No hits')) td", "sencha");
  await expectAccessible(tab);

  await follow("Sources");
  await follow("Remove");
  await press("Remove");
  await expectText(tab, ".banner", "The source is removed");
  await press("Sign out");
  await tab.waitForURL(`${url}/`);
  await tab.goBack();
  await expectText(tab, "h1", "Sign in");
});
