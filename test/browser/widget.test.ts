import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab } from "../support/browser.ts";
import { startServer } from "../support/server.ts";
import { page, startLinkedSite } from "../support/site.ts";

const MANUAL = {
  "/v1/brew": page("Brewing", "<p>Boil the kettle.</p>"),
  "/v2/brew": page("Brewing &lt;img src=x&gt;", "<p>Let the kettle cool.</p>"),
  "/v2/pots": page("Pots", "<p>Warm it from the kettle, and pour that water away.</p>"),
};

/** Opens a page of the manual's own site, which is another origin than the search server's. */
async function openWidget(attributes, style, isAllowed = true, env = {}) {
  const site = await startLinkedSite(MANUAL);
  const server = await startServer([site.url(), ...(isAllowed ? ["--cors", site.url("")] : [])], { env });
  await server.settled();
  const script = `<script src="${server.url}/widget.js" ${attributes}></script>`;
  site.routes["/docs"] = page("Docs", `<main><h1>Docs</h1></main>${script}`, `<style>${style}</style>`);
  const tab = await newTab();
  await tab.goto(site.url("/docs"));
  await tab.keyboard.press("Control+k");
  await tab.keyboard.type("kettl");
  return { site, tab };
}

test("Ctrl-K searches one version from another origin, by keyboard alone", async () => {
  const { site, tab } = await openWidget('data-filter="inurl:/v2/"', "");
  await expectText(tab, "[role=status]", "2 results");
  expect(await tab.locator("[role=option] strong").allTextContents()).toEqual(["Brewing <img src=x>", "Pots"]);
  await expectAccessible(tab);
  await tab.keyboard.press("Escape");
  expect(await tab.getByRole("dialog").count()).toBe(0);
  await tab.getByRole("button", { name: "Search" }).click();
  await tab.keyboard.press("ArrowDown");
  await tab.keyboard.press("Enter");
  await tab.waitForURL(site.url("/v2/pots"));
});

test("the site's own styles do not touch it", async () => {
  const { tab } = await openWidget(
    "",
    "* { font-size: 50px !important; letter-spacing: 9px } a, input { display: none }",
  );
  await expectText(tab, "[role=option]", "Brewing");
  const styleOf = (option) => ["fontSize", "letterSpacing", "display"].map((name) => getComputedStyle(option)[name]);
  expect(await tab.getByRole("option").first().evaluate(styleOf)).toEqual(["16px", "normal", "block"]);
});

test("on a site that --cors does not name, it says that it cannot search", async () => {
  const { tab } = await openWidget("", "", false);
  await expectText(tab, "[role=status]", "not allowed on this site");
});

test("on a private server, the reader signs in through the server's own window, and the page's token is unused", async () => {
  const { tab } = await openWidget('data-token="guest"', "", true, { ITSY_ACCESS_TOKEN: "guest" });
  await expectText(tab, "[role=status]", "private");
  await expectAccessible(tab);
  const [popup] = await Promise.all([tab.waitForEvent("popup"), tab.getByRole("button", { name: "Sign in" }).click()]);
  await popup.getByLabel("Access token").fill("guest");
  await popup.getByRole("button", { name: "Sign in" }).click();
  await expectText(tab, "[role=status]", "3 results");
  expect(await tab.evaluate("JSON.stringify(localStorage)")).not.toContain("guest");
});
