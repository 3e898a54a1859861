// The dialog when its server hangs, restarts, refuses or is private.
import { request as forward } from "node:http";
import { expect, test } from "vitest";
import { expectAccessible } from "../support/browser.ts";
import { startServer } from "../support/server.ts";
import { page } from "../support/site.ts";
import { boxOf, expectStatus, expectTitles, searchFor, startManual } from "../support/widget.ts";

const PRIVATE = { ITSY_ACCESS_TOKEN: "guest" };
const UNREACHABLE = "The search cannot be reached.";
const REFUSED = "The search is not allowed on this site.";

function adviceIn(tab) {
  const lines = [];
  tab.on("console", (message) => message.text().startsWith("itsy:") && lines.push(message.text()));
  return lines;
}

/** Puts the server under /search/ of the site, as a reverse proxy does. `fault` may answer a search in its place. */
function proxy(site, server, fault = () => undefined) {
  site.routes["*"] = (request, response) => {
    const { method, headers } = request;
    const answer = request.url.startsWith("/search/api/search") && fault();
    if (answer) return answer;
    const path = request.url.replace(/^\/search/, "");
    const sent = forward(server.url, { path, method, headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(sent.on("error", () => response.destroy()));
  };
  return page("Docs", '<script src="/search/widget.js"></script>');
}

async function signIn(tab) {
  const [popup] = await Promise.all([tab.waitForEvent("popup"), tab.getByRole("button", { name: "Sign in" }).click()]);
  await popup.getByLabel("Access token").fill("guest");
  await popup.getByRole("button", { name: "Sign in" }).click();
}

test("a hung server's old hits go, it is given up on, and the hits come by themselves once it answers", async () => {
  const { server, tab, visit } = await startManual();
  await tab.clock.install();
  await visit();
  await searchFor(tab, "boil");
  await expectTitles(tab, ["Brewing"]);
  server.child.kill("SIGSTOP");
  await searchFor(tab, "pour");
  await expectStatus(tab, "Searching…");
  await expectTitles(tab, []);
  await tab.keyboard.press("Enter");
  await tab.clock.fastForward(8000);
  await expectStatus(tab, UNREACHABLE);
  server.child.kill("SIGCONT");
  // The Enter was for an answer that did not come, and opens nothing now.
  await expectTitles(tab, ["Pots"]);
  expect(await boxOf(tab).isVisible()).toBe(true);
});

test("after a restart it finds the server again, and asks nothing while it is closed", async () => {
  const { site, server, tab, visit } = await startManual();
  await tab.clock.install();
  await visit();
  server.child.kill("SIGKILL");
  await server.done;
  await searchFor(tab, "pour");
  await expectStatus(tab, UNREACHABLE);
  await expectAccessible(tab);
  await tab.keyboard.press("Escape");
  const requests = [];
  tab.on("request", (request) => requests.push(request.url()));
  await tab.clock.fastForward(60_000);
  await startServer(["--port", new URL(server.url).port, "--cors", site.url("")], { itsy: server.itsy });
  expect(requests).toEqual([]);
  await tab.keyboard.press("Control+k");
  await expectTitles(tab, ["Pots"]);
});

test("past the rate limit it says so, and waits as long as the server asks", async () => {
  const { server, tab, visit } = await startManual({ args: ["--rate-limit", 200] });
  await tab.clock.install();
  await visit();
  while ((await server.ask("/api/search?q=tea")).status !== 429);
  await searchFor(tab, "pour");
  await expectStatus(tab, "Too many searches. Wait a moment.");
  let retries = 0;
  tab.on("request", () => retries++);
  await tab.clock.runFor(10_000);
  expect(retries).toBe(0);
  await Promise.all([tab.waitForRequest(/q=pour/), tab.clock.fastForward(50_000)]);
});

test("a proxy's error pages and a bad query each get their own words, and Try again tries at once", async () => {
  const { site, server, tab, visit } = await startManual({ cors: [] });
  let fault = null;
  await visit(proxy(site, server, () => fault));
  const headers = { "retry-after": "60" };
  for (const [answer, text, status] of [
    [{ status: 502, body: "<h1>Bad Gateway</h1>" }, "a", UNREACHABLE],
    [{ status: 200, body: "<h1>Welcome to the hotel</h1>" }, "b", "The search failed."],
    [{ status: 403 }, "c", REFUSED],
    [undefined, "tea ".repeat(600), (await server.search("tea ".repeat(600))).error],
    [{ status: 503, headers }, "pour", UNREACHABLE],
  ]) {
    fault = answer;
    await searchFor(tab, text);
    await expectStatus(tab, status);
  }
  fault = undefined;
  await tab.getByRole("button", { name: "Try again" }).click();
  await expectTitles(tab, ["Pots"]);
});

test.each([
  ["that --cors does not name", ["https://other.test"], ""],
  ["that sends cookies under --cors '*'", ["*"], "data-credentials"],
])("a site %s is told that it is refused, and its owner how to mend that", async (_, cors, attributes) => {
  const { site, server, tab, tag, visit } = await startManual({ cors });
  const advice = adviceIn(tab);
  await visit(page("Docs", tag(attributes)));
  await searchFor(tab, "pour");
  await expectStatus(tab, REFUSED);
  expect(advice).toEqual([`itsy: start ${server.url}/ with --cors ${site.url("")}`]);
  await tab.getByRole("link", { name: "Open the search page" }).click();
  await tab.getByRole("heading", { name: "Pots" }).waitFor();
});

test("a page whose own policy blocks the server is told so", async () => {
  const { tab: watched, site, tag } = await startManual();
  // This one breaks its policy on purpose.
  const tab = await watched.context().browser().newPage();
  const advice = adviceIn(tab);
  site.routes["/docs"] = { headers: { "content-security-policy": "connect-src 'self'" }, body: page("Docs", tag()) };
  await tab.goto(site.url("/docs"));
  await searchFor(tab, "pour");
  await expectStatus(tab, REFUSED);
  expect(advice.at(-1)).toContain("connect-src");
});

test("on a private server, the reader signs in through the server's own window, and again once the key ends", async () => {
  const { server, tab, tag, visit } = await startManual({ env: PRIVATE });
  await visit(page("Docs", `<main><h1>Docs</h1></main>${tag('data-token="guest"')}`));
  await searchFor(tab, "kettle");
  await expectStatus(tab, "This search is private.");
  await expectAccessible(tab);
  await signIn(tab);
  await expectStatus(tab, "3 results");
  expect(await tab.evaluate("JSON.stringify(localStorage)")).not.toContain("guest");

  const cookie = (await tab.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  await server.ask("/sign-out", { method: "POST", headers: { cookie } });
  await searchFor(tab, "pour");
  await signIn(tab);
  await expectTitles(tab, ["Pots"]);
});

test("where signing in cannot work, it leads to the search page, and on the server's own origin it works", async () => {
  const { site, server, tab, visit } = await startManual({ env: PRIVATE, cors: ["*"] });
  await visit();
  await searchFor(tab, "pour");
  await expectStatus(tab, "This search is private.");
  expect(await tab.getByRole("button", { name: "Sign in" }).count()).toBe(0);
  expect(await tab.getByRole("link", { name: "Open the search page" }).getAttribute("href")).toContain("q=pour");

  await visit(proxy(site, server));
  await searchFor(tab, "pour");
  await signIn(tab);
  await expectTitles(tab, ["Pots"]);
});
