import { test } from "vitest";
import { expectAccessible, expectText, newTab } from "../support/browser.ts";
import { commandIn, scratch } from "../support/itsy.ts";
import { serveSite } from "../support/server.ts";
import { page } from "../support/site.ts";

const RULES = `
[[restrict]]
match = "/hr/**"
readers = ["group:hr", "user:ann@example.com"]

[[restrict]]
match = "/bord/**"
readers = ["group:board"]`;

test("an owner finds a mistyped rule, searches as a visitor, and learns who may read a hit", async () => {
  const pages = {
    "/canteen": page("Canteen", "<p>Lunch is served at noon, and there is always a soup.</p>"),
    "/hr/plan": page("Redundancies", "<p>The redundancies are announced after lunch on Friday.</p>"),
  };
  const itsy = commandIn(scratch({ "itsy.toml": RULES }));
  const { url } = await serveSite(pages, ["--readers", "group:staff"], { itsy });
  const tab = await newTab();
  const press = (name) => tab.getByRole("button", { name }).click();

  await tab.goto(`${url}/admin`);
  await tab.getByLabel("Admin token").fill("owner-token");
  await press("Sign in");
  await expectText(tab, ".rows li", "For group:staff");
  await expectAccessible(tab);
  await tab.getByRole("link", { name: "See the rules" }).click();
  await expectText(tab, "li:has(.badge.failed)", "/bord/**");

  await tab.getByLabel("Visitor").fill("group:staff group:hr");
  await tab.getByLabel("Query").fill("lunch");
  await press("Search");
  await expectText(tab, "[role=status]", "may read 3 of 3 pages");
  await expectAccessible(tab);

  await tab.getByRole("link", { name: "Explain Redundancies" }).click();
  await expectText(tab, ".answer", "This visitor may read it");
  await tab.getByLabel("Visitor").fill("group:staff");
  await press("Explain");
  await expectText(tab, ".answer li:has(.badge.failed)", "/hr/**");
  await expectAccessible(tab);
});
