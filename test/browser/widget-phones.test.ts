// The dialog on a phone, where the page may be laid out far larger than the screen.
import { expect, test } from "vitest";
import { manyPages, page } from "../support/site.ts";
import { boxOf, dialogOf, expectOpen, expectStatus, launcherOf, nextFrames, startManual } from "../support/widget.ts";

const PHONE = { viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true };
const VIEWPORT_TAG = '<meta name="viewport" content="width=device-width, initial-scale=1">';
const WIDE = '<div style="width: 1200px; height: 5000px">Wide</div>';

/** Where an element is on the glass, in the phone's own pixels. */
const onScreen = (locator) =>
  locator.evaluate((element) => {
    const { offsetLeft, offsetTop, scale } = visualViewport;
    const { x, y, width, height } = element.getBoundingClientRect();
    const [left, top] = [(x - offsetLeft) * scale, (y - offsetTop) * scale];
    const font = Number.parseFloat(getComputedStyle(element).fontSize) * scale;
    const lengths = { left, top, right: left + width * scale, bottom: top + height * scale, font };
    return Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, Math.round(length)]));
  });

async function startPhone() {
  const manual = await startManual({ pages: manyPages(8), tabOptions: PHONE });
  const devTools = await manual.tab.context().newCDPSession(manual.tab);
  const touch = (type, ...touchPoints) => devTools.send("Input.dispatchTouchEvent", { type, touchPoints });
  /** The finger rests before it lifts, so that the page does not glide on. */
  const swipe = async (x, y, right, down) => {
    await touch("touchStart", { x, y });
    for (const share of [0.25, 0.5, 0.75, 1]) await touch("touchMove", { x: x + right * share, y: y + down * share });
    await touch("touchCancel");
  };
  return { ...manual, devTools, swipe };
}

test("the button is in the screen's corner and the dialog fills its width, however the page is laid out", async () => {
  const { tab, tag, visit, swipe } = await startPhone();
  const farOpener = '<button data-itsy-open style="position: absolute; left: 900px">Find</button>';
  const isAtRight = { right: 360, bottom: 652, font: 15 };
  for (const [name, markup, corner, sideways] of [
    ["narrow", page("Docs", tag(), VIEWPORT_TAG), isAtRight, 0],
    ["wide", page("Docs", farOpener + WIDE + tag(), VIEWPORT_TAG), isAtRight, 0],
    ["wide and panned", page("Docs", WIDE + tag(), VIEWPORT_TAG), isAtRight, -200],
    ["no viewport tag", page("Docs", WIDE + tag()), isAtRight, 0],
    ["quirks mode", `<title>Docs</title>${WIDE}${tag()}`, isAtRight, 0],
    ["right to left", `<!doctype html><html lang="ar" dir="rtl">${VIEWPORT_TAG}${WIDE}${tag()}`, { left: 15 }, 100],
  ]) {
    await visit(markup);
    if (sideways) await swipe(250, 400, sideways, -200);
    await expect.poll(() => onScreen(launcherOf(tab)), { message: name }).toMatchObject(corner);
    const { left, top } = await onScreen(launcherOf(tab));
    const scale = await tab.evaluate("visualViewport.scale");
    await tab.touchscreen.tap((left + 20) / scale, (top + 20) / scale);
    await expectOpen(tab, true);
    await tab.keyboard.type("shared");
    await tab.locator("#hit-7").waitFor();
    expect(await onScreen(dialogOf(tab)), name).toEqual({ left: 8, top: 8, right: 367, bottom: 659, font: 16 });
    // Safari zooms in on a box with a smaller font than 16.
    expect((await onScreen(boxOf(tab))).font, name).toBe(18);
  }
});

test("a finger scrolls the hits and not the page, a pinch magnifies, and the dialog fits a screen that changes", async () => {
  const { tab, tag, visit, devTools, swipe } = await startPhone();
  await visit(page("Docs", WIDE + tag(), VIEWPORT_TAG));
  await tab.touchscreen.tap(330, 630);
  await expectOpen(tab, true);
  await swipe(200, 500, -100, -300);
  await tab.keyboard.type("shared");
  await expectStatus(tab, "8 results");
  await swipe(200, 500, 0, -400);
  await expect.poll(() => tab.getByRole("listbox").evaluate((list) => list.scrollTop)).toBeGreaterThan(0);
  await swipe(200, 500, 0, -400);
  expect(await tab.evaluate("[visualViewport.pageLeft, visualViewport.pageTop]")).toEqual([0, 0]);

  // As a keyboard does, and then a turn of the phone.
  for (const [width, height] of [
    [375, 350],
    [600, 375],
  ]) {
    await tab.setViewportSize({ width, height });
    await expect.poll(() => onScreen(dialogOf(tab))).toMatchObject({ right: width - 8, bottom: height - 8, font: 16 });
  }
  const pageScaleFactor = 2 * (await tab.evaluate("visualViewport.scale"));
  await devTools.send("Emulation.setPageScaleFactor", { pageScaleFactor });
  await nextFrames(tab);
  await expect.poll(() => onScreen(launcherOf(tab))).toMatchObject({ font: 15 });
  expect(await onScreen(dialogOf(tab))).toMatchObject({ font: 32 });
});
