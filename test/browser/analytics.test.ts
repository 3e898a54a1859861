import { expect, test } from "vitest";
import { expectText, newTab, openAndAwaitFocus } from "../support/browser.ts";
import { folderOf } from "../support/folder.ts";
import { says, startModel } from "../support/model.ts";
import { expectLogged, openAndReturn, press, retype } from "../support/searches.ts";
import { serveSite, startServer } from "../support/server.ts";
import { filler, page } from "../support/site.ts";
import { QUESTION, TEAS } from "../support/teas.ts";
import { expectStatus, expectTitles, startManual } from "../support/widget.ts";

const HERBS = {
  "/basil": page("Basil", "<p>Sow basil in May.</p>"),
  "/mint": page("Mint", "<p>Mint spreads, so keep peppermint in a pot.</p>"),
  ...Object.fromEntries(
    Array.from({ length: 12 }, (_, i) => [`/bed${i}`, page(`Bed ${i}`, `<p>compost ${filler(i)}</p>`)]),
  ),
};

const openedOn = async ({ admin }) => (await admin("report")).json().topPages.map(({ url }) => url.split("/").at(-1));

test("what is typed, corrected and deleted on the page counts as the queries that were meant", async () => {
  const [server, tab] = await Promise.all([serveSite(HERBS), newTab()]);
  await openAndAwaitFocus(tab, server.url);
  await press(tab, ..."basilk", "Backspace", "Enter", "Enter");
  await expectLogged(server, { basil: [1, 0] });

  await retype(tab, "quince");
  await retype(tab, "quark");
  await retype(tab, "pep");
  await tab.locator(".suggestions a", { hasText: "peppermint" }).click();
  await tab.waitForURL(/peppermint/);
  const logged = { basil: [1, 0], quince: [1, 0], quark: [1, 0], peppermint: [1, 0] };
  await expectLogged(server, logged);

  await tab.reload();
  await tab.getByRole("searchbox").press("End");
  await tab.keyboard.press("Control+a");
  await press(tab, "Backspace", ..."mintt", "Backspace");
  await expectLogged(server, { ...logged, mint: [1, 0] });
});

test.each([true, false])("pages, tabs, a reload, Back and Forward are one search (scripts: %s)", async (scripts) => {
  const [server, tab] = await Promise.all([serveSite(HERBS), newTab({ javaScriptEnabled: scripts })]);
  const searchFor = async (query) => {
    await tab.getByRole("searchbox").fill(query);
    await tab.keyboard.press("Enter");
    await tab.waitForURL(new RegExp(query));
  };
  await tab.goto(server.url);
  await searchFor("compost");
  await tab.reload();
  await tab.getByRole("link", { name: "Images" }).click();
  await tab.waitForURL(/images/);
  await tab.goBack();
  await tab.locator("[rel=next]").click();
  await tab.waitForURL(/page=2/);
  await openAndReturn(tab, ".hit .notes a");
  await searchFor("basil");
  await tab.goBack();
  await expectText(tab, ".pager", "Page 2");
  await tab.goForward();
  await expectText(tab, ".hit", "Basil");
  await tab.reload();
  await tab.locator(".open").click({ button: "middle" });
  await expectLogged(server, { compost: [1, 1], basil: [1, 1] });
});

test("two tabs that are typed in by turns keep their own searches", async () => {
  const [server, first, second] = await Promise.all([serveSite(HERBS), newTab(), newTab()]);
  for (const tab of [first, second]) await openAndAwaitFocus(tab, server.url);
  for (const key of "min") for (const tab of [first, second]) await press(tab, key);
  await press(first, "t");
  await press(second, "k");
  await expectLogged(server, { mint: [1, 0], mink: [1, 0] });
});

test.each([true, false])("an answer's source is a click on its page (scripts: %s)", async (scripts) => {
  const model = await startModel(says("Two minutes [1]."));
  const [server, tab] = await Promise.all([serveSite(TEAS, model.flags), newTab({ javaScriptEnabled: scripts })]);
  const [quoted, written] = [QUESTION.toLowerCase(), QUESTION.toLowerCase().replace("?", "")];
  await tab.goto(`${server.url}/?q=${quoted}`);
  await openAndReturn(tab, ".answer .source");
  await expectLogged(server, { [quoted]: [1, 1] });

  await tab.goto(`${server.url}/?q=${written}`);
  await tab.locator(".ask-model").click();
  await openAndReturn(tab, "[data-written] .cite");
  await expectLogged(server, { [quoted]: [1, 1], [written]: [1, 1] });
  expect(await openedOn(server)).toEqual(["green"]);
});

test("behind a sign-in, where Back loads the page again, a file and a section are clicks of one search", async () => {
  const { root } = await folderOf({
    "sowing.txt": "Sow basil in May.",
    "pests.md": "# Pests\n\n## Slugs\n\nThey eat basil.",
  });
  const [server, tab] = await Promise.all([startServer([root], { env: { ITSY_ACCESS_TOKEN: "guest" } }), newTab()]);
  await server.settled();
  await tab.goto(`${server.url}/?q=basil`);
  await tab.getByLabel("Access token").fill("guest");
  await tab.keyboard.press("Enter");
  await expectLogged(server, { basil: [1, 0] });
  for (const link of [".open[href*='/file/']", ".open[href*='#slugs']"]) await openAndReturn(tab, link);
  await expect.poll(() => openedOn(server), { timeout: 20_000 }).toEqual(["pests.md", "sowing.txt"]);
  await expectLogged(server, { basil: [1, 1] });
});

test("the dialog counts as the page does, and its link to all results is no new search", async () => {
  const { server, tab, visit } = await startManual({ pages: HERBS });
  await visit();
  await tab.keyboard.press("Control+k");
  await tab.locator("itsy-search input:focus").waitFor();
  await press(tab, ..."quince");
  await retype(tab, "quark");
  await retype(tab, "basilk");
  await press(tab, "Backspace");
  await expectTitles(tab, ["Basil"]);
  await expectStatus(tab, "1 result");
  await tab.keyboard.press("Enter");
  await tab.waitForURL(/basil/);
  const logged = { quince: [1, 0], quark: [1, 0], basil: [1, 1] };
  await expectLogged(server, logged);

  await visit();
  await tab.keyboard.press("Control+k");
  await tab.locator("itsy-search input:focus").waitFor();
  await press(tab, ..."yams", "Backspace", "Enter");
  await retype(tab, "mint");
  await tab.locator("itsy-search .bottom a").click();
  await tab.locator(".open").click();
  await expectLogged(server, { ...logged, yam: [1, 0], mint: [1, 1] });
});
