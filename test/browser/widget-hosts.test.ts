// The dialog among the styles, scripts and policies of the page that holds it.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { manyPages, page, typed } from "../support/site.ts";
import {
  boxOf,
  dialogOf,
  expectOpen,
  expectStatus,
  expectTitles,
  launcherOf,
  MANUAL,
  nextFrames,
  searchFor,
  startManual,
} from "../support/widget.ts";

const TURBO = readFileSync(createRequire(import.meta.url).resolve("@hotwired/turbo"), "utf8");

test("the site's styles do not touch it, and it moves nothing of the site's", async () => {
  const { tab, tag, visit } = await startManual();
  const boxes = () => [...document.querySelectorAll("body, body > div")].map((box) => box.getBoundingClientRect());
  for (const style of [
    "body { display: flex; gap: 40px; justify-content: space-between }",
    "html, body { display: grid; gap: 40px; grid-auto-flow: column } body > :last-child { margin: 30px }",
    "html, body { transform: translateX(9px); height: 3000px } :not(:defined) { display: none }",
    "* { font-size: 50px !important; letter-spacing: 9px } *::before { content: 'x' } a, input { display: none }",
    "html { zoom: 1.5 }",
  ]) {
    const withHead = (head) => page("Docs", "<div>One</div><div>Two</div>", `<style>${style}</style>${head}`);
    await visit(withHead(""));
    const before = await tab.evaluate(boxes);
    await visit(withHead(tag()));
    const { x, y, width, height } = await launcherOf(tab).boundingBox();
    expect([x + width, y + height].map(Math.round), style).toEqual([1280 - 15, 720 - 15]);
    await searchFor(tab, "boil");
    const styleOf = (option) => ["fontSize", "letterSpacing", "display"].map((name) => getComputedStyle(option)[name]);
    expect(await tab.getByRole("option").evaluate(styleOf), style).toEqual(["16px", "normal", "block"]);
    expect(await dialogOf(tab).boundingBox(), style).toMatchObject({ x: 320, width: 640 });
    expect(await tab.evaluate(boxes), style).toEqual(before);
  }
});

test("it takes the site's colour scheme and brand, else the reader's scheme", async () => {
  const { tab, tag, visit } = await startManual({ tabOptions: { colorScheme: "dark" } });
  await visit(page("Docs", tag(), "<style>.day { color-scheme: light } itsy-search { --brand: #00f }</style>"));
  await searchFor(tab, "boil");
  const background = () => dialogOf(tab).evaluate((dialog) => getComputedStyle(dialog).backgroundColor);
  expect(await background()).toBe("rgb(20, 23, 26)");
  await tab.evaluate(() => document.documentElement.classList.add("day"));
  await expect.poll(background).toBe("rgb(255, 255, 255)");
  expect(await tab.getByRole("option").evaluate((option) => getComputedStyle(option).color)).toMatch(/ 264\.\d+\)$/);
});

test("the button in the corner is there exactly while the site shows none of its own", async () => {
  const { tab, tag, visit } = await startManual();
  const style = "<style>@media (width < 600px) { nav { display: none } }</style>";
  await visit(page("Docs", `<nav></nav><div style="height: 5000px"></div>${tag()}`, style));
  const setMenu = (markup) => tab.evaluate((html) => (document.querySelector("nav").innerHTML = html), markup);
  const expectLauncher = (isShown) => launcherOf(tab).waitFor({ state: isShown ? "visible" : "hidden" });
  const own = "<button data-itsy-open>Find</button>";
  for (const unusable of [
    "",
    `<div hidden>${own}</div>`,
    `<div style="visibility: hidden">${own}</div>`,
    `<div style="opacity: 0">${own}</div>`,
    `<div style="height: 0; overflow: hidden">${own}</div>`,
    `<div style="position: fixed; translate: -200%">${own}</div>`,
    `<div style="position: absolute; top: -999px">${own}</div>`,
    `<details>${own}</details>`,
    `<fieldset disabled>${own}</fieldset>`,
  ]) {
    await setMenu(unusable + own);
    await expectLauncher(false);
    await setMenu(unusable);
    await expectLauncher(true);
  }
  await tab.evaluate("scrollTo(0, 3000)");
  await setMenu(own);
  await expectLauncher(false);
  await tab.setViewportSize({ width: 400, height: 700 });
  await expectLauncher(true);
  await tab.evaluate(() => (document.scripts[0].dataset.button = "false"));
  await expectLauncher(false);
});

test("any element with data-itsy-open opens it, by mouse or by key", async () => {
  const { site, tab, tag, visit } = await startManual();
  const openers = `<p onclick="event.stopPropagation()"><a href="/v1/brew" data-itsy-open><b>Link</b></a></p>
    <span tabindex="0" data-itsy-open>Span</span><input id="own" data-itsy-open>`;
  await visit(page("Docs", openers + tag()));
  for (const open of [() => tab.getByText("Link").click(), () => tab.getByText("Span").press("Enter")]) {
    await open();
    await expectOpen(tab, true);
    await tab.keyboard.press("Escape");
  }
  await tab.locator("#own").pressSequentially("pour");
  await expectTitles(tab, ["Pots"]);
  expect([await boxOf(tab).inputValue(), tab.url()]).toEqual(["pour", site.url("/docs")]);
  await tab.keyboard.press("Escape");
  expect(await tab.locator("#own:focus").inputValue()).toBe("");
});

test("under Turbo there is one dialog and one button, with the filter of the page that is shown", async () => {
  const { site, tab, tag, visit } = await startManual();
  site.routes["/turbo.js"] = typed("text/javascript", TURBO);
  const turboPage = (title, filter) => {
    const body = `<h1>${title}</h1><a href="/next">Next</a>${tag(`data-filter="${filter}"`)}`;
    return page(title, body, '<script src="/turbo.js"></script>');
  };
  site.routes["/next"] = turboPage("Second", "inurl:pots");
  site.routes["/v2/pots"] = turboPage("Third", "");
  await visit(turboPage("First", "inurl:/v1/"));
  await tab.evaluate("window.wasNeverLoadedAgain = true");
  const expectOneSearch = async (heading, title) => {
    await tab.getByRole("heading", { name: heading }).waitFor();
    await launcherOf(tab).click();
    await searchFor(tab, "kettle");
    await expectTitles(tab, [title]);
  };
  await expectOneSearch("First", "Brewing");
  await tab.keyboard.press("Escape");
  await tab.getByRole("link", { name: "Next" }).click();
  await expectOneSearch("Second", "Pots");
  await tab.goBack();
  await expectOpen(tab, false);
  await expectOneSearch("First", "Brewing");
  await tab.goForward();
  await expectOneSearch("Second", "Pots");
  await tab.keyboard.press("Enter");
  await tab.getByRole("heading", { name: "Third" }).waitFor();
  await tab.keyboard.press("Control+k");
  await expectOpen(tab, true);
  expect(await tab.evaluate("wasNeverLoadedAgain")).toBe(true);
});

test("it outlives a second tag, a new body and a new document element, and gives way to another search", async () => {
  const { server, tab, tag, visit } = await startManual({ args: ["--allow-host", "localhost"] });
  await visit(page("Docs", tag() + tag("defer"), tag()));
  for (const swap of [
    () => tab.evaluate('document.body.innerHTML = "<p>New</p>"'),
    () => tab.evaluate('document.documentElement.innerHTML = "<body><p>Newer</p></body>"'),
    () => tab.addScriptTag({ url: `${server.url.replace("127.0.0.1", "localhost")}/widget.js` }),
  ]) {
    await swap();
    await launcherOf(tab).click();
    await searchFor(tab, "pour");
    await expectTitles(tab, ["Pots"]);
    await tab.keyboard.press("Control+k");
    await expectOpen(tab, false);
  }
  expect(await tab.locator("itsy-search a:not([role])").getAttribute("href")).toContain("//localhost:");
});

test("the page behind stands still under the wheel, keys and scripts, while the hits scroll", async () => {
  const { tab, tag, visit } = await startManual({
    pages: manyPages(8),
    tabOptions: { viewport: { width: 900, height: 400 } },
  });
  await visit(page("Docs", `<div style="height: 5000px"></div>${tag()}`));
  await tab.evaluate("scrollTo(0, 700)");
  await tab.keyboard.press("Control+k");
  await tab.evaluate(`places = new Set([scrollY]); addEventListener("scroll", () => places.add(scrollY), true)`);
  const wheelAt = async (x, y) => {
    await tab.mouse.move(x, y);
    await tab.mouse.wheel(0, 2000);
    await nextFrames(tab);
  };
  await wheelAt(450, 30);
  await searchFor(tab, "shared");
  await expectStatus(tab, "8 results");
  await wheelAt(5, 200);
  await wheelAt(450, 200);
  await expect.poll(() => tab.getByRole("listbox").evaluate((list) => list.scrollTop)).toBeGreaterThan(0);
  await wheelAt(450, 200);
  await tab.keyboard.press("PageDown");
  await nextFrames(tab);
  expect(await tab.evaluate("[...places]")).toEqual([700]);
  // As a drag of the scrollbar does.
  await tab.evaluate("scrollTo(0, 0)");
  await expect.poll(() => tab.evaluate("scrollY")).toBe(700);
  await tab.keyboard.press("Escape");
  await wheelAt(5, 200);
  await expect.poll(() => tab.evaluate("scrollY")).toBe(2700);
});

test("a hit in this very page closes the dialog and scrolls to its section", async () => {
  const text = `<h1>Tea</h1><p style="height: 5000px">Leaves.</p><h2 id="steep">Steeping</h2><p>Sencha is brief.</p>`;
  const { site, tab, tag } = await startManual({ pages: { ...MANUAL, "/tea": page("Tea", text) } });
  site.routes["/tea"] = page("Tea", text + tag());
  await tab.goto(site.url("/tea"));
  await searchFor(tab, "sencha");
  await tab.getByRole("option").click();
  await expectOpen(tab, false);
  await nextFrames(tab);
  expect(await tab.evaluate("scrollY")).toBeGreaterThan(4000);
});

test("Ctrl-K is left to the site's editors, and the site's shortcuts get nothing of a query", async () => {
  const { tab, tag, visit } = await startManual();
  const body = `<input class="editor"><textarea class="editor"></textarea><div class="editor" contenteditable>Text</div>
    <div id="component"></div><input type="checkbox">
    <script>
      component.attachShadow({ mode: "open" }).innerHTML = '<textarea class="editor"></textarea>';
      heard = [];
      const shortcut = (event) => /^[pu/]$/.test(event.key) && (heard.push(event.key), event.preventDefault());
      for (const type of ["keydown", "keypress", "keyup"])
        for (const capture of [true, false]) document.addEventListener(type, shortcut, capture);
      addEventListener("keydown", (event) => event.target.isContentEditable || shortcut(event), true);
      addEventListener("keydown", (event) => event.key === "o" && event.preventDefault(), true);
      addEventListener("keydown", (event) => event.key === "k" && !event.defaultPrevented && heard.push("editor"));
    </script>`;
  await visit(page("Docs", body + tag()));
  for (const editor of await tab.locator(".editor").all()) await editor.press("Control+k");
  expect([await dialogOf(tab).count(), await tab.evaluate("heard.splice(0).length")]).toEqual([0, 4]);
  await tab.getByRole("checkbox").press("Control+k");
  await tab.keyboard.type("pour/");
  await expectTitles(tab, ["Pots"]);
  expect([await boxOf(tab).inputValue(), await tab.evaluate("heard")]).toEqual(["pour/", []]);
});

test("it runs under a strict policy with Trusted Types, and from a host that names no charset", async () => {
  const { site, server, tab, visit } = await startManual();
  const script = Buffer.from(await (await fetch(`${server.url}/widget.js`)).arrayBuffer());
  site.routes["/widget.js"] = typed("text/javascript", script);
  site.routes["*"] = async ({ url }) => typed("application/json", (await server.ask(url)).text);
  const policy = "default-src 'none'; script-src 'self'; connect-src 'self'; require-trusted-types-for 'script'";
  const body = '<!doctype html><html lang="ru"><title>Docs</title><p>Docs<script src="/widget.js"></script>';
  await visit(typed("text/html; charset=windows-1251", body, { "content-security-policy": policy }));
  await searchFor(tab, "kettle");
  await expectStatus(tab, "3 результата");
  expect((await dialogOf(tab).boundingBox()).width).toBe(640);
});
