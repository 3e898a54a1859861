import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { generate } from "selfsigned";
import { expect, onTestFinished, test } from "vitest";
import { expectAccessible, expectText, newTab } from "../support/browser.ts";
import { intranet, logOf, outlastShortest, readable, SHORTEST } from "../support/intranet.ts";
import { startProvider } from "../support/provider.ts";
import { startServer } from "../support/server.ts";
import { page, startSite } from "../support/site.ts";
import { expectStatus, expectTitles, searchFor } from "../support/widget.ts";

const PREFIX = "/find";

/** Ends TLS, and passes what is under the prefix on to `target`, without the prefix. */
async function startHttpsProxy() {
  const { private: key, cert } = await generate([{ name: "commonName", value: "test" }], { algorithm: "sha256" });
  const proxy = { base: "", target: "" };
  const server = createServer({ key, cert }, (incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(`${PREFIX}/`)) return outgoing.writeHead(404).end();
    const passed = request(proxy.target + url.slice(PREFIX.length), { method, headers, agent: false }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  proxy.base = `https://127.0.0.1:${server.address().port}${PREFIX}/`;
  return proxy;
}

async function start(args = [], tabOptions = {}) {
  const [proxy, itsy, tab] = await Promise.all([
    startHttpsProxy(),
    intranet(),
    newTab({ ignoreHTTPSErrors: true, ...tabOptions }),
  ]);
  const provider = await startProvider(proxy.base);
  const server = await startServer([...provider.args, ...args], { itsy, env: provider.env });
  proxy.target = server.url;
  return { base: proxy.base, provider, server, tab };
}

async function logIn(tab, login) {
  await tab.locator("[name=login]").fill(login);
  await tab.getByRole("button", { name: "Log in" }).click();
}

const expectHits = (tab, titles) =>
  expect
    .poll(
      async () =>
        (
          await tab
            .locator(".hit .open")
            .allTextContents()
            .catch(() => [])
        ).sort(),
      { timeout: 20_000 },
    )
    .toEqual(titles);

test("a visitor signs in at the provider, sees their own pages, and signs out of both", async () => {
  const { base, server, tab } = await start(["--visitors", "group:staff"]);
  await tab.goto(`${base}?q=lunch`);
  await logIn(tab, "ann");
  await expectHits(tab, ["Canteen", "Plan"]);
  expect(tab.url()).toBe(`${base}?q=lunch`);
  await expectText(tab, ".account", "Ann@example.com");
  await expectAccessible(tab);
  const cookies = (await tab.context().cookies()).filter(({ name }) => name.startsWith("itsy"));
  expect(cookies).toMatchObject([{ name: "itsy-account", path: `${PREFIX}/`, secure: true, httpOnly: true }]);

  await tab.getByRole("button", { name: "Sign out" }).click();
  await tab.getByRole("button", { name: "Log out" }).click();
  await expectText(tab, "h1", "You are signed out");
  await expectAccessible(tab);
  expect(await readable(server, { cookie: `itsy-account=${cookies[0].value}` })).toBe(401);

  await tab.getByRole("link", { name: "Sign in" }).click();
  await logIn(tab, "eve");
  await expectText(tab, "h1", "This account may not search here");
  await tab.getByRole("button", { name: "Sign out" }).click();
  await tab.getByRole("button", { name: "Log out" }).click();
  await tab.getByRole("link", { name: "Sign in" }).click();
  await logIn(tab, "bo");
  await tab.locator("input[type=search]").fill("lunch");
  await expectHits(tab, ["Canteen"]);
});

test("a wrong state and an expired ID token sign nobody in, and another try does", async () => {
  const { base, provider, server, tab } = await start();
  const log = logOf(server);
  const [toProvider] = await Promise.all([tab.waitForRequest(/\/auth\?/), tab.goto(`${base}?q=lunch`)]);
  const changed = new URL(toProvider.url());
  changed.searchParams.set("state", `${changed.searchParams.get("state")}x`);
  await tab.goto(changed.href);
  await logIn(tab, "ann");
  await expectText(tab, "h1", "The sign-in did not work");
  await expectAccessible(tab);

  provider.state.sendsExpiredIdToken = true;
  expect((await tab.goto(`${base}?q=lunch`)).status()).toBe(400);
  await expect.poll(log, { timeout: 20_000 }).toContain('"exp"');
  expect((await tab.context().cookies()).map(({ name }) => name)).not.toContain("itsy-account");

  provider.state.sendsExpiredIdToken = false;
  await tab.getByRole("link", { name: "Sign in" }).click();
  await expectHits(tab, ["Canteen", "Plan"]);
});

test.each([
  ["with", true],
  ["without", false],
])(
  "when the refresh token has expired, a search %s scripts signs in again and keeps its words",
  async (_, javaScriptEnabled) => {
    const { base, provider, tab } = await start(["--oidc-recheck", SHORTEST], { javaScriptEnabled });
    provider.state.refreshSeconds = 1;
    await tab.goto(base);
    await logIn(tab, "ann");
    await expectText(tab, ".account", "Ann@example.com");
    provider.state.refreshSeconds = 600;
    provider.accounts.ann.groups = ["staff"];
    await outlastShortest();
    await tab.locator("input[type=search]").fill("lunch");
    if (!javaScriptEnabled) await tab.keyboard.press("Enter");
    await expectHits(tab, ["Canteen"]);
    expect(provider.issued.refusals).toContain("invalid_grant");
  },
);

test("a provider that is down is named as the cause, in the reader's language, and a sign-out still holds", async () => {
  const { base, provider, tab } = await start([], { locale: "de" });
  provider.state.isDown = true;
  expect((await tab.goto(`${base}?q=lunch`)).status()).toBe(503);
  await expectText(tab, "h1", "Der Anmeldedienst antwortet nicht");
  await expectAccessible(tab);
  provider.state.isDown = false;
  await tab.getByRole("link", { name: "Anmelden" }).click();
  await logIn(tab, "ann");
  await expectHits(tab, ["Canteen", "Plan"]);
  provider.state.isDown = true;
  await tab.getByRole("button", { name: "Abmelden" }).click();
  await expectText(tab, "h1", "Sie sind abgemeldet");
  expect((await tab.goto(`${base}?q=lunch`)).status()).toBe(503);
});

test("the dialog on another site signs in at the provider, and searches as its reader", async () => {
  const site = await startSite({});
  const { base, tab } = await start(["--cors", site.url("")]);
  site.routes["/"] = page("Wiki", `<main><h1>Wiki</h1></main><script src="${base}widget.js"></script>`);
  await tab.goto(site.url());
  await searchFor(tab, "announced");
  await expectStatus(tab, "This search is private.");
  const [popup] = await Promise.all([tab.waitForEvent("popup"), tab.getByRole("button", { name: "Sign in" }).click()]);
  await logIn(popup, "ann");
  await expectTitles(tab, ["Plan"]);
});
