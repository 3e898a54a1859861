import { expect } from "vitest";
import { newTab } from "./browser.ts";
import { startServer } from "./server.ts";
import { page, startLinkedSite } from "./site.ts";

export const MANUAL = {
  "/v1/brew": page("Brewing", "<p>Boil the kettle.</p>"),
  "/v2/brew": page("Brewing &lt;img src=x&gt;", "<p>Let the kettle cool.</p>"),
  "/v2/pots": page("Pots", "<p>Warm it from the kettle, and pour that water away.</p>"),
};

/** A manual on one origin, its search server on another, and a tab. `cors` is by default the manual's origin. */
export async function startManual({ pages = MANUAL, args = [], cors = undefined, tabOptions = {}, ...options } = {}) {
  const site = await startLinkedSite(pages);
  const origins = (cors ?? [site.url("")]).flatMap((origin) => ["--cors", origin]);
  const [server, tab] = await Promise.all([
    startServer([site.url(), ...origins, ...args], options),
    newTab(tabOptions),
  ]);
  await server.settled();
  const tag = (attributes = "") => `<script src="${server.url}/widget.js" ${attributes}></script>`;
  /** Opens a page of the manual's site. `route` is as for `startSite`. */
  const visit = async (route = page("Docs", `<main><h1>Docs</h1></main>${tag()}`)) => {
    site.routes["/docs"] = route;
    await tab.goto(site.url("/docs"));
  };
  return { site, server, tab, tag, visit };
}

export const launcherOf = (tab) => tab.locator("itsy-search .launcher");
export const dialogOf = (tab) => tab.locator("itsy-search dialog[open]");
export const boxOf = (tab) => tab.locator("itsy-search input");

export async function searchFor(tab, text) {
  if ((await dialogOf(tab).count()) === 0) await tab.keyboard.press("Control+k");
  await boxOf(tab).fill(text);
}

const poll = (read) => expect.poll(read, { timeout: 20_000, interval: 20 });

export const expectStatus = (tab, text) =>
  poll(() => tab.locator("itsy-search [role=status]").textContent()).toBe(text);

export const expectTitles = (tab, titles) =>
  poll(() => tab.locator("itsy-search [role=option] strong").allTextContents()).toEqual(titles);

export const expectOpen = (tab, isOpen) => poll(() => dialogOf(tab).count()).toBe(isOpen ? 1 : 0);

/** Lets the page draw twice, by when it has handled the input that was sent. */
export const nextFrames = (tab) =>
  tab.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
