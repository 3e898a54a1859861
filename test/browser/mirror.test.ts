import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { newTab } from "../support/browser.ts";
import { commandIn } from "../support/itsy.ts";
import { page, startSite, typed } from "../support/site.ts";

const square = (colour) =>
  typed(
    "image/svg+xml",
    `<svg xmlns="http://www.w3.org/2000/svg" width="80" height="80"><rect width="80" height="80" fill="${colour}"/></svg>`,
  );

test("a mirror looks like its site and leads through it, from disk and with the servers stopped", async () => {
  const cdn = await startSite(
    {
      "/css?family=A|B": typed("text/css; charset=utf-8", '@import "deep/more"; h1::after { content: "→" }', {
        "access-control-allow-origin": "*",
      }),
      "/deep/more": typed("text/css", "body { background: url(../tile?c=1) } h1 { color: white }"),
      "/tile?c=1": square("teal"),
    },
    { host: "127.0.0.2" },
  );
  const head = `<base href="/Static/"><link rel="stylesheet" crossorigin href="${cdn.url("/css?family=A|B")}">`;
  const body = `<h1>Café</h1><img srcset="a,b.php 1x"><img src="/static/a,b.php"><a href="/menu?day=1#tea">Menu</a>
    <script src="app?v=2"></script>`;
  const site = await startSite({
    "/": typed("text/html; charset=windows-1252", Buffer.from(page("Home", body, head), "latin1")),
    "/menu?day=1": page("Menu", '<h1 id="tea">Tea</h1><a href="/">Home</a>'),
    "/Static/a,b.php": square("gold"),
    "/static/a,b.php": square("crimson"),
    "/Static/app?v=2": typed("text/javascript", 'document.body.append("drawn")'),
  });
  const itsy = commandIn();
  const { mirror } = await itsy.json("crawl", site.url(), "--mirror", "copy", "--allow-private");
  const tab = await newTab();
  await tab.goto(site.url());
  const original = await tab.screenshot();
  site.stop();
  cdn.stop();

  const failed = [];
  tab.on("requestfailed", (request) => failed.push(request.url()));
  await tab.goto(pathToFileURL(join(itsy.folder, mirror.start[0])).href);
  expect(original.equals(await tab.screenshot())).toBe(true);
  await tab.click("text=Menu");
  expect(await tab.textContent(":target")).toBe("Tea");
  await tab.click("text=Home");
  expect([await tab.textContent("h1"), failed]).toEqual(["Café", []]);
});
