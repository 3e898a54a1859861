import axe from "axe-core";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findChromium } from "../../src/sources/web/render/chromium.ts";

/** Chromium calls its maker's servers when it starts, and a test's traffic must stay on this machine. */
const LOOPBACK_ONLY = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*, EXCLUDE localhost",
  "--no-proxy-server",
  "--disable-quic",
];

/** A tab in real Chromium. The test fails if a script throws, or the content security policy stops something. */
export async function newTab(options = {}) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: LOOPBACK_ONLY });
  const tab = await browser.newPage(options);
  const problems: string[] = [];
  tab.on("pageerror", ({ message }) => problems.push(message));
  tab.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
  onTestFinished(async () => {
    await browser.close();
    expect(problems).toEqual([]);
  });
  return tab;
}

/** Runs axe-core on the tab as it is, in light and dark, wide and narrow. */
export async function expectAccessible(tab) {
  await tab.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1100],
  ]) {
    await tab.emulateMedia({ colorScheme });
    await tab.setViewportSize({ width, height: 800 });
    const { violations } = await tab.evaluate("axe.run({ preload: false })");
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    if (await tab.evaluate("document.documentElement.scrollWidth > innerWidth")) found.push("it scrolls sideways");
    expect(found, `${tab.url()} in ${colorScheme}`).toEqual([]);
  }
}

/** Waits for the first element that matches to hold this text. */
export function expectText(tab, selector, text) {
  return expect
    .poll(async () => (await tab.locator(selector).allTextContents())[0], { timeout: 20_000 })
    .toContain(text);
}

/** A browser applies `autofocus` at its next frame, which may come after the page has loaded. */
export async function openAndAwaitFocus(tab, url) {
  await tab.goto(url);
  await tab.locator("input[type=search]:focus").waitFor();
}
