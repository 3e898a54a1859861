import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab } from "../support/browser.ts";
import { serveSite } from "../support/server.ts";
import { note } from "../support/site.ts";

test("an owner sees the next refresh, the last good crawl, and charts of pages and failures", async () => {
  const month = ((new Date().getMonth() + 6) % 12) + 1;
  const routes = { "/sencha": note("sencha"), "/gone": { status: 404 } };
  const { url, site } = await serveSite(routes, ["--refresh", `30 2 1 ${month} *`, "--retries", 0]);
  const tab = await newTab();
  await tab.goto(`${url}/admin`);
  await tab.getByLabel("Admin token").fill("owner-token");
  await tab.getByRole("button", { name: "Sign in" }).click();
  await expectText(tab, ".rows li p:has-text('Next refresh')", "02:30");
  await expectText(tab, "#history", "Pages 2");
  await expectText(tab, "#history", "Failed URLs 1");
  expect(await tab.locator("#history").textContent()).not.toContain("Failing sources 1");

  site.routes["/"] = { status: 500 };
  await tab.getByRole("button", { name: "Refresh" }).first().click();
  await expectText(tab, ".rows li", "Last good crawl");
  await expectText(tab, "#history", "Failing sources 1");
  await expectAccessible(tab);
});
