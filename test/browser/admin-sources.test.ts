import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectAccessible, expectText } from "../support/browser.ts";
import { lookAfterSource, ownerTab } from "../support/owner.ts";
import { serveSite, startServer } from "../support/server.ts";
import { hub, note, page, startSite } from "../support/site.ts";

test("an owner stops a crawl, brings a page in and accepts a refresh that was held back", async () => {
  await lookAfterSource((await startServer()).url);
});

test("a refused form keeps its values, an emptied field clears its option, and readers go only on purpose", async () => {
  const { url, site, search, admin, settled } = await serveSite({ "/a": note("assam") }, ["--retries", 1]);
  await admin(`sources?source=${site.url()}`, { method: "PATCH", json: { delay: 1, readers: ["group:Tea Room"] } });
  const { tab, press, follow } = await ownerTab(url);
  const typedIn = (label) => tab.getByLabel(label, { exact: true }).inputValue();
  await tab.getByLabel("Address").fill(site.url().replace("//", "//ann:secret@"));
  await tab.getByLabel("Leave out").fill("blog");
  await press("Add and crawl");
  await expectText(tab, ".problem", "must be a glob");
  expect([await typedIn("Address"), await typedIn("Leave out")]).toEqual([site.url(), "blog"]);
  await tab.getByLabel("Leave out").fill("");
  await press("Add and crawl");
  await expectText(tab, ".problem", "already");

  await follow("Options");
  await expectText(tab, "tbody", "retries1the server’s command line");
  expect([await typedIn("Delay"), await typedIn("Readers")]).toEqual(["1", "group:tea room"]);
  await tab.getByLabel("Delay").fill("");
  await tab.getByLabel("Name").fill("teas");
  await tab.getByLabel("Readers").fill("");
  await press("Save");
  await expectText(tab, ".problem", "every visitor");
  await expectAccessible(tab);
  expect([await typedIn("Name"), (await search("assam")).total]).toEqual(["teas", 0]);
  await tab.getByLabel("Open it to every visitor").check();
  await press("Save");
  await expectText(tab, ".banner", "saved");
  await settled();
  expect((await admin("status")).json().sources[0].given).toEqual({ name: "teas", retries: 1 });
  expect((await search("assam source:teas")).total).toBe(1);
});

test("the page follows a crawl while a field has text, removes a source during one, and asks to sign in", async () => {
  let release: (html: string) => void = () => {};
  const site = await startSite({ "/": hub("/slow"), "/slow": () => new Promise((resolve) => (release = resolve)) });
  const { url, admin } = await startServer([site.url()]);
  const { tab, press, follow } = await ownerTab(url);
  await tab.getByLabel("Address").fill("half typed");
  await expectText(tab, "[data-running]", "1 fetched");
  await expect.poll(() => site.hits("/slow"), { timeout: 20_000 }).toBe(1);
  release(note("slow"));
  await expectText(tab, "#sources", "2 pages");

  const cookies = await tab.context().cookies();
  await tab.context().clearCookies();
  await expectText(tab, "#crawl", "Sign in again");
  await tab.context().addCookies(cookies);
  await admin("refresh", { method: "POST" });
  await expectText(tab, "#crawl", "Crawling");
  expect(await tab.getByLabel("Address").inputValue()).toBe("half typed");

  await follow("Remove");
  await press("Remove");
  await expectText(tab, "#sources", "There is none yet");
});

test("an editor works through broken links, and sees what a block hides before it does", async () => {
  const gone = Array.from({ length: 101 }, (_, i) => `<a href="/gone${i}">Chapter ${i}</a>`).join(" ");
  const { url, search } = await serveSite({ "/old/a": page("Contents", gone), "/old/b": note("sencha") });
  const { tab, press, follow } = await ownerTab(url, "/admin/links");
  await expectText(tab, ".to-mend", "Contents");
  await follow("Next");
  await expectText(tab, "nav.actions", "Part 2 of 2");
  await expectText(tab, "tbody", "404");
  await expectAccessible(tab);
  const [download] = await Promise.all([tab.waitForEvent("download"), follow("Download as CSV")]);
  expect(readFileSync(await download.path(), "utf8").match(/Contents,Chapter \d+,.*,404/g)).toHaveLength(101);

  await follow("Pages");
  await tab.getByLabel("URL or pattern").fill("/old/**");
  await press("Preview the block");
  await expectText(tab, ".card + .card", "It would hide 2 pages");
  await expectAccessible(tab);
  expect((await search("sencha")).total).toBe(1);
  await press("Block /old/**");
  await expectText(tab, ".banner", "The block holds");
  expect((await search("sencha")).total).toBe(0);
});
