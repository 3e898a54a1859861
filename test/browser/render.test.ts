import { expect, test } from "vitest";
import { crawlSite, found, newEngine, pathsIn } from "../support/itsy.ts";
import { hub, page, robots, startSite, typed } from "../support/site.ts";

const shell = page("App", '<div id="root"></div><script src="/app.js"></script>');
const app = typed(
  "text/javascript",
  `fetch("/api" + location.pathname).then((answer) => answer.json()).then(({ title, html }) => {
     document.title = title;
     setTimeout(() => { document.getElementById("root").innerHTML = html; }, 200);
   });`,
);
const data = (title, html) => typed("application/json", JSON.stringify({ title, html }));

test("a single-page app is empty without --render, and whole with it", async () => {
  const { site, engine, notices } = await crawlSite({
    "/": shell,
    "/tea": shell,
    "/old": page("Old", '<script>location.replace("/tea")</script>'),
    "/app.js": app,
    "/api/": data("Home", '<a href="/tea">Teas</a> <a href="/old">Old</a>'),
    "/api/tea": data("Teas", "<p>Sencha is steamed.</p>"),
  });
  expect([await pathsIn(engine), notices.at(-1)]).toEqual([["/"], expect.stringContaining("--render")]);
  await engine.crawl([site.url()], { render: true });
  expect([await pathsIn(engine), await found(engine, "sencha"), site.hits("/app.js")]).toEqual([
    ["/", "/tea"],
    ["/tea"],
    1,
  ]);
  site.routes["/api/tea"] = data("Teas", "<p>Hojicha is roasted.</p>");
  expect((await engine.crawl()).updated).toBe(1);
  await engine.reindex();
  expect(await found(engine, "hojicha")).toEqual(["/tea"]);
});

test("a page's own requests obey robots.txt, the delay and the address rules, and change nothing", async () => {
  const inner = await startSite({ "*": "inner" }, { host: "127.0.0.2" });
  let connections = 0;
  inner.server.on("connection", () => connections++);
  const script = `
    for (const url of ["/one", "/two", "/forbidden", "${inner.url("/data")}"]) fetch(url).catch(() => {});
    fetch("/write", { method: "POST" }).catch(() => {});
    new WebSocket("${inner.url().replace("http", "ws")}");
    new Worker(URL.createObjectURL(new Blob(['new WebSocket("${inner.url().replace("http", "ws")}")'])));
    document.body.append("drawn");`;
  const site = await startSite({
    "/robots.txt": robots("User-agent: *", "Disallow: /forbidden"),
    "/": page(
      "App",
      `<link rel="preconnect" href="${inner.url()}"><img src="${inner.url("/i.png")}"><iframe src="${inner.url()}"></iframe><script>${script}</script>`,
    ),
  });
  const engine = await newEngine();
  await engine.crawl([site.url()], { render: true, delay: 200, maxDepth: 0 });
  expect([await found(engine, "drawn"), connections]).toEqual([["/"], 0]);
  expect(site.requests.map(({ path }) => path).sort()).toEqual(["/", "/one", "/robots.txt", "/two"]);
  expect(Math.min(...site.gaps())).toBeGreaterThanOrEqual(195);
});

test("a script that never ends fails its page alone", async () => {
  const { site, engine } = await crawlSite(
    { "/": hub("/spin"), "/spin": page("Spin", "<script>for (;;);</script>") },
    { render: true, timeout: 5000 },
  );
  expect([await pathsIn(engine), (await engine.why(site.url("/spin"))).reason]).toEqual([["/"], "timeout"]);
});
