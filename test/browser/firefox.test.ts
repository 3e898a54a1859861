import { test } from "vitest";
import { inFirefox, newFirefoxTab, pressCtrlK, textsOf } from "../support/firefox.ts";
import { startServer } from "../support/server.ts";
import { page, startLinkedSite } from "../support/site.ts";

const MANUAL = {
  "/kettles": page("Kettles", "<p>Boil the kettle.</p>"),
  "/pots": page("Pots", "<p>Warm it from the kettle, and pour that water away.</p>"),
};

async function serveManual() {
  const site = await startLinkedSite(MANUAL);
  const server = await startServer([site.url(), "--cors", site.url("")]);
  await server.settled();
  return { site, server, tab: await newFirefoxTab() };
}

test("the dialog in Firefox: open, type, choose by arrow, Enter, Back, and open by its button", async () => {
  const { site, server, tab } = await serveManual();
  site.routes["/docs"] = page("Docs", `<h1>Docs</h1><script src="${server.url}/widget.js" defer></script>`);
  await tab.goto(site.url("/docs"));
  await pressCtrlK(tab);
  await tab.keyboard.type("kettl");
  await inFirefox(tab, textsOf("[role=option] strong")).toEqual(["Kettles", "Pots"]);
  await inFirefox(tab, textsOf("[role=status]")).toEqual(["2 results"]);
  await tab.keyboard.press("ArrowDown");
  await tab.keyboard.press("Enter");
  await inFirefox(tab, "location.href").toBe(site.url("/pots"));

  await tab.evaluate("history.back()");
  await inFirefox(tab, textsOf(".launcher:not([hidden]) span, dialog[open]")).toEqual(["Search"]);
  await tab.click("itsy-search >>> .launcher");
  await tab.keyboard.type("pour");
  await inFirefox(tab, textsOf("[role=option] strong")).toEqual(["Pots"]);
  await tab.keyboard.press("Escape");
  await inFirefox(tab, textsOf("dialog[open]")).toEqual([]);
});

test("the search page in Firefox: type, choose by arrow, Enter, and Back to the same hits", async () => {
  const { site, server, tab } = await serveManual();
  await tab.goto(server.url);
  await inFirefox(tab, "document.activeElement.type").toBe("search");
  await tab.keyboard.type("kettle");
  await inFirefox(tab, "location.search").toBe("?q=kettle");
  await inFirefox(tab, textsOf(".hit h2")).toEqual(["Kettles", "Pots"]);
  await tab.keyboard.press("ArrowDown");
  await tab.keyboard.press("ArrowDown");
  await tab.keyboard.press("Enter");
  await inFirefox(tab, "location.href").toBe(site.url("/pots"));

  await tab.evaluate("history.back()");
  await inFirefox(tab, textsOf(".hit h2")).toEqual(["Kettles", "Pots"]);
  await inFirefox(tab, 'document.querySelector("input[type=search]").value').toBe("kettle");
});
