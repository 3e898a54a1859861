import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab, openAndAwaitFocus } from "../support/browser.ts";
import { until } from "../support/itsy.ts";
import { says, startModel } from "../support/model.ts";
import { serveSite } from "../support/server.ts";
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
    "kettle --timer 120",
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
