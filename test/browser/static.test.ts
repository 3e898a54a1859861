import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newTab } from "../support/browser.ts";
import { builtSite, hostFolder } from "../support/bundle.ts";
import { inFirefox, newFirefoxTab, pressCtrlK, textsOf } from "../support/firefox.ts";
import { scratch } from "../support/itsy.ts";
import { page, startSite } from "../support/site.ts";
import { boxOf, expectStatus, expectTitles, launcherOf, searchFor } from "../support/widget.ts";

const TAG = '<script src="itsy/widget.js" defer></script>';
const STRICT = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'";
const TEAS = {
  "index.html": page("Teas", `<p>Welcome.</p>${TAG}`),
  "kettles.html": page("Kettles", '<p>For the stove.</p><h2 id="boil">Boiling</h2><p>Fill it, and wait.</p>'),
  "pots.html": page("Pots", "<p>Warm it from the kettle, and pour that water away.</p>"),
};

async function publish(files = TEAS, options = {}) {
  const site = builtSite(files);
  await site.build();
  return { ...site, host: await hostFolder(site.root, options) };
}

test("one tag searches in a worker, under a path and a policy that forbids WebAssembly", async () => {
  const { host } = await publish(TEAS, { prefix: "/a/b", headers: { "content-security-policy": STRICT } });
  const tab = await newTab();
  await tab.goto(host.url("/a/b/"));
  await launcherOf(tab).waitFor();
  expect(host.requests.filter(({ path }) => path.includes("/itsy/"))).toMatchObject([{ path: "/a/b/itsy/widget.js" }]);

  await searchFor(tab, "kettl");
  await expectTitles(tab, ["Kettles", "Pots"]);
  expect(tab.workers().map((worker) => worker.url())).toEqual([host.url("/a/b/itsy/worker.js")]);
  await searchFor(tab, "boilng ");
  await expectTitles(tab, ["Kettles › Boiling"]);
  await tab.keyboard.press("Enter");
  await tab.waitForURL(host.url("/a/b/kettles.html#boil"));
  expect(host.requests.filter(({ headers }) => headers.range)).toEqual([]);
});

test.each([
  ["requires Trusted Types", `${STRICT}; require-trusted-types-for 'script'`, 1],
  ["forbids workers", `${STRICT}; worker-src 'none'`, 0],
])("it searches on a page that %s", async (_, policy, workers) => {
  const { host } = await publish(TEAS, { headers: { "content-security-policy": policy } });
  const tab = await newTab();
  // The browser reports the first try, which is how the script learns of the policy.
  tab.removeAllListeners("console");
  await tab.goto(host.url());
  await searchFor(tab, "pour");
  await expectTitles(tab, ["Pots"]);
  expect(tab.workers()).toHaveLength(workers);
});

test("a bundle on another origin runs in a worker too, and a page can import its search.js", async () => {
  const { host } = await publish(TEAS, { host: "127.0.0.2", headers: { "access-control-allow-origin": "*" } });
  const site = await startSite({ "/": page("Shop", `<script src="${host.url("/itsy/widget.js")}"></script>`) });
  const tab = await newTab();
  await tab.goto(site.url());
  await searchFor(tab, "pour");
  await expectTitles(tab, ["Pots"]);
  expect(tab.workers()).toHaveLength(1);
  const found = await tab.evaluate(`import("${host.url("/itsy/search.js")}").then(async ({ open }) => {
    const index = await open();
    return [(await index.search("stove")).hits[0].url, await index.suggest("ket")];
  })`);
  expect(found).toEqual([host.url("/kettles.html"), ["kettles"]]);
});

test("an open page follows a deploy that needs another search.js", async () => {
  const { host, write, build, bundle } = await publish(TEAS, { headers: { "cache-control": "max-age=600" } });
  const tab = await newTab();
  await tab.goto(host.url());
  const opened = tab.waitForEvent("worker").then(() => expect.poll(() => host.hits("/itsy/index.bin")).toBe(1));
  await launcherOf(tab).click();
  await opened;
  write({ "tassen.html": page("Tassen", "<p>Sie stehen in den Häusern.</p>").replace('"en"', '"de"') });
  rmSync(bundle, { recursive: true });
  await build();
  await searchFor(tab, "haus ");
  await expectTitles(tab, ["Tassen"]);
});

test("the dialog recovers from a host that was down when it opened, and loads more hits in place", async () => {
  const cups = Array.from({ length: 12 }, (_, i) => [`cup${i}.html`, page(`Cup ${i}`, `<p>A cup of size ${i}.</p>`)]);
  const { host } = await publish({ ...TEAS, ...Object.fromEntries(cups) });
  const tab = await newTab();
  await tab.goto(host.url());
  await launcherOf(tab).waitFor();
  const serve = host.routes["*"];
  host.routes["*"] = { status: 503 };
  await searchFor(tab, "cup");
  await expect.poll(() => tab.locator("itsy-search [role=status]").textContent()).toMatch(/reached/);
  host.routes["*"] = serve;
  const options = () => expect.poll(() => tab.locator("itsy-search [role=option]").count(), { timeout: 20_000 });
  await options().toBe(8);
  await tab.getByRole("button", { name: "More results" }).click();
  await options().toBe(12);
  await expectStatus(tab, "12 results");
});

test("a download of search.js that stalls is given up, and asked for again", async () => {
  const { host } = await publish();
  host.routes["/itsy/search.js"] = () => {};
  const tab = await newTab();
  await tab.goto(host.url());
  await searchFor(tab, "pour");
  await tab.locator("itsy-search [role=option]").waitFor({ timeout: 60_000 });
  await expectTitles(tab, ["Pots"]);
});

test("itsy's own manual, as MkDocs builds it for a project on GitHub Pages", async () => {
  const project = scratch();
  cpSync("docs", join(project, "docs"), { recursive: true });
  writeFileSync(join(project, "docs/index.md"), "# Manual");
  writeFileSync(
    join(project, "mkdocs.yml"),
    `{ site_name: Manual, site_url: "https://example.github.io/manual/", plugins: [],
       theme: { name: mkdocs, highlightjs: false }, extra_javascript: [itsy/widget.js] }`,
  );
  const site = builtSite();
  execFileSync("mkdocs", ["build", "--quiet", "--site-dir", site.root], { cwd: project });
  await site.build();
  const host = await hostFolder(site.root, { prefix: "/manual" });
  const tab = await newTab();
  // The theme's own scripts are no part of this test.
  tab.removeAllListeners("pageerror");
  await tab.goto(host.url("/manual/folders/"));
  await searchFor(tab, "glosary ");
  await expect.poll(() => tab.locator("itsy-search [role=option] strong").first().textContent()).toContain("Glossary");
  await boxOf(tab).press("Enter");
  await tab.waitForURL(host.url("/manual/architecture/#glossary"));
});

test("a bundle in Firefox, under a strict policy: type, choose by arrow, and Enter", async () => {
  const { host } = await publish(TEAS, { prefix: "/a", headers: { "content-security-policy": STRICT } });
  const tab = await newFirefoxTab();
  await tab.goto(host.url("/a/"));
  await pressCtrlK(tab);
  await tab.keyboard.type("kettl");
  await inFirefox(tab, textsOf("[role=option] strong")).toEqual(["Kettles", "Pots"]);
  await tab.keyboard.press("ArrowDown");
  await tab.keyboard.press("Enter");
  await inFirefox(tab, "location.href").toBe(host.url("/a/pots.html"));
});
