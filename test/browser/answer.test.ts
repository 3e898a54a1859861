import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab, openAndAwaitFocus } from "../support/browser.ts";
import { until } from "../support/itsy.ts";
import { says, startModel } from "../support/model.ts";
import { serveSite, startServer } from "../support/server.ts";
import { page, startLinkedSite } from "../support/site.ts";
import { QUESTION, QUOTE, TEAS } from "../support/teas.ts";

const MARKUP = "<img src=x onerror=alert()>";
const askButton = (tab) => tab.getByRole("button", { name: "Write an answer with tiny" });

test("without scripts, a question gets its quote, and the button the model's answer", async () => {
  const model = await startModel(says(`Two minutes [1]. ${MARKUP}`));
  const { url, site } = await serveSite(TEAS, model.flags);
  const tab = await newTab({ javaScriptEnabled: false });
  await tab.goto(url);
  await tab.getByRole("searchbox").fill(QUESTION);
  await tab.keyboard.press("Enter");
  await expectText(tab, ".answer > blockquote", QUOTE);
  expect(model.calls).toEqual([]);
  const next = tab.locator(".other-passages blockquote", { hasText: "Unlike green tea" });
  expect(await next.isVisible()).toBe(false);
  await tab.getByText(/^\d+ more passages?$/).click();
  expect(await next.isVisible()).toBe(true);

  await askButton(tab).click();
  await expectText(tab, ".answer > .answer-text", `Two minutes [1]. ${MARKUP}`);
  await tab.getByRole("link", { name: "[1]" }).click();
  expect(tab.url()).toBe(site.url("/green#brewing"));
  await tab.goBack();
  await expectText(tab, ".answer > .answer-text", "Two minutes [1].");
  expect(model.calls).toHaveLength(1);
});

test("with scripts, the model's words appear as they come, and stay text", async () => {
  const model = await startModel();
  const { url } = await serveSite(TEAS, model.flags);
  const tab = await newTab();
  await openAndAwaitFocus(tab, url);
  await tab.keyboard.type("How do I start the kettle timer?");
  await expectText(tab, ".answer-offer", "Answer this question");
  await expectAccessible(tab);
  await tab.keyboard.press("Enter");
  await expectText(tab, ".answer pre", "kettle --timer 120\n  --quiet <b>");
  await expectAccessible(tab);
  expect(model.calls).toEqual([]);

  await askButton(tab).click();
  await until(() => model.calls.length === 1);
  const [{ reply }] = model.calls;
  expect(await tab.locator(".answer > blockquote").isVisible()).toBe(true);
  await reply.say(`${MARKUP} [1]`);
  await expectText(tab, ".draft", MARKUP);
  await expectAccessible(tab);
  await says(" Run `kettle` [1][8]:\n```sh\nkettle --timer 120\n```")(reply);
  await expectText(tab, "#announcer", "Written by tiny");
  await expectText(tab, ".answer .problem", "made up 1 citation");
  expect(await tab.locator(".answer > .answer-text > *").allTextContents()).toEqual([
    `${MARKUP} [1] Run kettle [1]:`,
    "kettle --timer 120\n",
  ]);
  expect(await tab.locator(".answer img").count()).toBe(0);
  expect(await tab.evaluate("document.activeElement.className")).toBe("answer");
  await tab.getByText("What it says").click();
  await expectAccessible(tab);
});

test("a failure brings the quote back, and typing on stops the model", async () => {
  const model = await startModel((reply) => reply.refuse(429, "Slow down"));
  const { url, child } = await serveSite(TEAS, model.flags);
  const tab = await newTab();
  await tab.goto(`${url}/?${new URLSearchParams({ q: QUESTION })}`);
  await askButton(tab).click();
  await expectText(tab, ".answer .problem", "rate limit is reached");
  await expectText(tab, ".answer > blockquote", QUOTE);
  await expectAccessible(tab);

  model.script = (reply) => reply.say("Two [1]");
  await askButton(tab).click();
  await expectText(tab, ".draft", "Two");
  await tab.getByRole("searchbox").fill("How is green tea brewed?");
  await until(() => model.calls[1].isClosed);

  await tab.getByRole("link", { name: "Answer this question" }).click();
  await askButton(tab).click();
  await expectText(tab, ".draft", "Two");
  child.kill("SIGKILL");
  await expectText(tab, "#announcer", "did not arrive");
  expect(await tab.locator(".answer > blockquote").isVisible()).toBe(true);
});

test("a model's Markdown is laid out as it comes, with no picture and no link of the model's own", async () => {
  const model = await startModel();
  const { url, site } = await serveSite(TEAS, model.flags);
  const tab = await newTab();
  await tab.goto(`${url}/?${new URLSearchParams({ q: QUESTION })}`);
  await askButton(tab).click();
  await until(() => model.calls.length === 1);
  const [{ reply }] = model.calls;
  await reply.say("# brewing\n\n- **two** minutes [1]\n", "  - *gently*\n\n");
  await expectText(tab, ".draft li strong", "two");
  const links = `[run](javascript:alert()) [away](//example.com/) [in](/admin) [tea](${site.url("/green")})`;
  await says(`| tea |\n| - |\n| green [1](at most) |\n\n${links} ![leaf](${site.url("/green")})\n\n[1]: minutes`)(
    reply,
  );
  await expectText(tab, "#announcer", "Written by tiny");
  const text = tab.locator(".answer > .answer-text");
  expect(await text.locator("h3, li li em, td").allTextContents()).toEqual(["brewing", "gently", "green [1](at most)"]);
  const targets = await text.locator("a").evaluateAll((all) => all.map(({ href }) => href));
  expect(targets).toEqual(Array(4).fill(site.url("/green#brewing")));
  expect(await text.locator("img").count()).toBe(0);
  await expectAccessible(tab);
});

test("Back from a citation, and a reload, show the model's answer again, until its page is blocked", async () => {
  const model = await startModel(says("Two minutes [1]."));
  const { url, site, itsy } = await serveSite(TEAS, model.flags);
  const tab = await newTab();
  await tab.goto(`${url}/?${new URLSearchParams({ q: QUESTION })}`);
  await askButton(tab).click();
  await tab.getByRole("link", { name: "[1]" }).click();
  await tab.waitForURL(site.url("/green#brewing"));
  await tab.goBack();
  await expectText(tab, ".cite:focus", "[1]");
  await tab.getByRole("link", { name: "Images" }).click();
  await expectText(tab, ".state", "No images");
  await tab.goBack();
  await expectText(tab, ".answer", "Two minutes [1].");
  await tab.reload();
  await expectText(tab, ".answer", "Two minutes [1].");
  expect(model.calls).toHaveLength(1);

  await itsy.run("block", site.url("/green"));
  await tab.reload();
  await expectText(tab, ".hit h2", "Black tea");
  expect(await tab.locator("main").textContent()).not.toMatch(/two minutes/i);
});

/** A page that its site sends only once it is released. */
function heldBack() {
  let release: (html: string) => void = () => {};
  const released = new Promise((resolve) => (release = resolve));
  return { route: () => released, release };
}

test("during a crawl, a question's hits and quote follow it, and a model that is writing goes on", async () => {
  const [green, white] = [heldBack(), heldBack()];
  const site = await startLinkedSite({ ...TEAS, "/green": green.route, "/white": white.route });
  const model = await startModel((reply) => reply.say("Unlike green tea [1]", " and"));
  const { url, search } = await startServer([site.url(), ...model.flags]);
  await until(async () => (await search("milk")).total > 0);
  const [quoting, writing] = [await newTab(), await newTab()];
  for (const tab of [quoting, writing]) await tab.goto(`${url}/?${new URLSearchParams({ q: QUESTION })}`);
  await quoting.keyboard.press("ArrowDown");
  await askButton(writing).click();
  await expectText(writing, ".draft", "Unlike");

  green.release(TEAS["/green"]);
  for (const tab of [quoting, writing]) await expectText(tab, ".hit h2", "Green tea");
  await expectText(quoting, ".open:focus", "Black tea");
  white.release(page("White tea", "<p>It is pale.</p>"));
  await expectText(quoting, ".answer > blockquote", QUOTE);
  await writing.locator(".banner").waitFor({ state: "detached" });
  await says(" takes milk.")(model.calls[0].reply);
  await expectText(writing, "#announcer", "Written by tiny");
});
