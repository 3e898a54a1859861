// Playwright drives only its own build of Firefox. Puppeteer drives a stock one, over WebDriver BiDi.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";
import { expect, onTestFinished } from "vitest";

/** Firefox calls its maker's servers when it starts. With no DNS, only a test's own addresses can be reached. */
const LOOPBACK_ONLY = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "dom.push.connection.enabled": false,
  "app.normandy.enabled": false,
};

function findFirefox() {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const candidates = ["firefox-esr", "firefox"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = candidates.find((candidate) => existsSync(candidate));
  if (path === undefined) throw new Error("this test needs firefox-esr or firefox on PATH");
  return path;
}

/** Puppeteer's page, in real Firefox. The test fails if a script throws. */
export async function newFirefoxTab() {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findFirefox(),
    extraPrefsFirefox: LOOPBACK_ONLY,
  });
  const problems: string[] = [];
  onTestFinished(async () => {
    await browser.close();
    expect(problems).toEqual([]);
  });
  const tab = await browser.newPage();
  tab.on("pageerror", ({ message }) => problems.push(message));
  return tab;
}

/** Polls an expression in the tab, through any navigation: `await inFirefox(tab, "location.href").toBe(url)`. */
export function inFirefox(tab, expression) {
  return expect.poll(() => tab.evaluate(expression), { timeout: 20_000 });
}

/** An expression for the texts of the elements that match, in the page and in the dialog's shadow root. */
export function textsOf(selector) {
  return `[document, document.querySelector("itsy-search")?.shadowRoot]
    .flatMap((root) => [...(root?.querySelectorAll(${JSON.stringify(selector)}) ?? [])])
    .map((element) => element.textContent.trim())`;
}

export async function pressCtrlK({ keyboard }) {
  await keyboard.down("Control");
  await keyboard.press("k");
  await keyboard.up("Control");
}
