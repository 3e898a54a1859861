import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bearer, intranet, logOf, outlastShortest, readable, SHORTEST } from "./support/intranet.ts";
import { BASE, browserFor, startProvider } from "./support/provider.ts";
import { ADMIN, startServer } from "./support/server.ts";

const [STAFF, HR] = [["Canteen"], ["Canteen", "Plan"]];
const RECHECK = ["--oidc-recheck", SHORTEST];

async function start(args = [], { env = {}, ...providerOptions } = {}) {
  const [provider, itsy] = await Promise.all([startProvider(BASE, providerOptions), intranet()]);
  const serve = (more = {}) =>
    startServer([...provider.args, ...args], { itsy, env: { ...provider.env, ...env, ...more } });
  const server = await serve();
  const signedIn = async (login) => {
    const browser = browserFor(server);
    await browser.signIn(login);
    return browser;
  };
  const log = logOf(server);
  const expectLogged = (text) => expect.poll(log, { timeout: 20_000 }).toContain(text);
  return { provider, itsy, server, serve, signedIn, expectLogged };
}

describe("signing in", () => {
  test.each([
    ["the ID token", false],
    ["userinfo", true],
  ])("gives the names in %s, and returns to the page that was asked for", async (_, isThin) => {
    const { server, signedIn, expectLogged } = await start([], { isThin });
    expect(await readable(server)).toBe(401);
    const ann = browserFor(server);
    const page = await ann.signIn("ann", "?q=lunch&sort=date");
    expect(page).toMatchObject({ url: `${BASE}?q=lunch&sort=date`, text: expect.stringContaining("Ann@example.com") });
    expect(await readable(server, ann.headers())).toEqual(HR);
    expect(await readable(server, (await signedIn("bo")).headers())).toEqual(STAFF);
    expect(await readable(server, (await signedIn("eve")).headers())).toEqual(STAFF);
    await expectLogged("user:eve@example.com does not count");
  });

  test("leads to no other site, and two tabs can do it at once", async () => {
    const { server, signedIn } = await start();
    const ann = await signedIn("ann");
    for (const next of ["//other.test", "\\other.test", "../other", "%2e%2e/other", "a\r\nb", "x".repeat(5000)])
      expect((await ann.open(`sign-in?next=${encodeURIComponent(next)}`)).url, next).toBe(BASE);
    const [first, second] = [
      await ann.open("sign-in?next=%3Fq%3Da", { stopAt: "callback" }),
      await ann.open("sign-in?next=file/a%2520b.pdf", { stopAt: "callback" }),
    ];
    const replaced = ann.headers();
    expect([(await ann.open(first.next)).url, (await ann.open(second.next)).url]).toEqual([
      `${BASE}?q=a`,
      `${BASE}file/a%20b.pdf`,
    ]);
    expect(await readable(server, replaced)).toBe(401);
  });

  test("fails in another browser, with a used code, and when the provider refuses", async () => {
    const { server, expectLogged } = await start();
    const [ann, other] = [browserFor(server), browserFor(server)];
    const { next: callback } = await ann.logIn(await ann.open(""), "ann", { stopAt: "callback" });
    const attempt = ann.headers();
    expect((await other.open(callback)).status).toBe(400);
    expect((await ann.open(callback)).status).toBe(200);
    expect((await server.ask(`/${callback.slice(BASE.length)}`, { headers: attempt })).status).toBe(400);
    expect((await other.signIn("nobody")).status).toBe(400);
    await expectLogged("the provider said access_denied");
    expect(await readable(server, other.headers())).toBe(401);
  });

  test("sends the secret in the way that the provider takes, and names a wrong one", async () => {
    const { provider, server, serve, signedIn } = await start();
    provider.state.refusesBasic = true;
    expect(await readable(server, (await signedIn("ann")).headers())).toEqual(HR);
    const wrong = await serve({ ITSY_OIDC_SECRET: "wrong" });
    expect((await browserFor(wrong).signIn("ann")).status).toBe(400);
    wrong.child.kill();
    const { stderr } = await wrong.done;
    expect(stderr).toMatch(/Every account at the provider gets in.*invalid_client.*ITSY_OIDC_SECRET/s);
  });

  test("gives no groups when userinfo fails, and tells the owner", async () => {
    const { provider, server, signedIn, expectLogged } = await start([], { isThin: true });
    provider.state.failingPath = "/me";
    expect(await readable(server, (await signedIn("ann")).headers())).toEqual(STAFF);
    await expectLogged("userinfo failed");
  });

  test("lets in only --visitors, and opens /admin only to --owners, who search as themselves", async () => {
    const args = ["--visitors", "user:*@example.com", "--owners", "user:bo@example.com"];
    const { server, signedIn, expectLogged } = await start(args, { env: { ITSY_ADMIN_TOKEN: "" } });
    const [ann, bo, eve] = [await signedIn("ann"), await signedIn("bo"), await signedIn("eve")];
    expect(await eve.open("")).toMatchObject({ status: 403, text: expect.stringContaining("Sign out") });
    expect(await readable(server, eve.headers())).toBe(403);
    await expectLogged("eve@example.com was turned away");
    expect([(await ann.open("admin")).status, (await bo.open("admin")).status]).toEqual([403, 200]);
    expect(await readable(server, bo.headers())).toEqual(STAFF);
    const headers = { ...bo.headers(), origin: "https://other.test" };
    expect((await server.ask("/admin/block", { method: "POST", headers, json: { pattern: "/**" } })).status).toBe(403);
  });
});

describe("a session", () => {
  test("loses a group, and ends with its account, and its widget's key goes along", async () => {
    const { provider, server, signedIn } = await start(RECHECK);
    const ann = await signedIn("ann");
    const [, key] = /data-key="(.*?)"/.exec((await ann.open("widget/connect?origin=https://search.test")).text);
    expect(await readable(server, bearer(key))).toEqual(HR);
    provider.accounts.ann.groups = ["staff"];
    await outlastShortest();
    for (const headers of [bearer(key), ann.headers()]) expect(await readable(server, headers)).toEqual(STAFF);
    delete provider.accounts.ann;
    await outlastShortest();
    for (const headers of [ann.headers(), bearer(key)]) expect(await readable(server, headers)).toBe(401);
  });

  test("with no refresh token goes through the provider again, with no login", async () => {
    const { provider, server, signedIn } = await start(RECHECK, { hasRefreshTokens: false });
    const ann = await signedIn("ann");
    provider.accounts.ann.groups = ["staff"];
    await outlastShortest();
    expect(await readable(server, ann.headers())).toBe(401);
    const { url, text } = await ann.open("?q=lunch");
    expect([url, text.includes("noon"), text.includes("announced")]).toEqual([`${BASE}?q=lunch`, true, false]);
  });

  test("is renewed by one of two servers at a time, is stored unreadably, and ends on both", async () => {
    const { provider, itsy, server, serve, signedIn } = await start(RECHECK, { hasEndSession: false });
    const servers = [server, await serve()];
    const ann = await signedIn("ann");
    const headers = ann.headers();
    for (let round = 0; round < 2; round++) {
      await outlastShortest();
      const answers = await Promise.all(Array.from({ length: 20 }, (_, i) => readable(servers[i % 2], headers)));
      expect(answers).toEqual(Array(20).fill(HR));
    }
    expect(provider.issued.refusals).toEqual([]);
    expect(provider.issued.refreshTokens.length).toBeGreaterThan(2);
    const stored = readFileSync(join(itsy.folder, "itsy.sessions.db"), "latin1");
    for (const secret of [...provider.issued.refreshTokens, "example.com", headers.cookie.split("=")[1]])
      expect(stored).not.toContain(secret);
    expect(await ann.open("sign-out", { method: "POST" })).toMatchObject({ url: `${BASE}signed-out`, status: 200 });
    for (const each of servers) expect(await readable(each, headers)).toBe(401);
  });

  test("expires, though it could be renewed", async () => {
    const { server, signedIn } = await start(["--oidc-session", SHORTEST]);
    const ann = await signedIn("ann");
    await outlastShortest();
    expect(await readable(server, ann.headers())).toBe(401);
  });
});

test("while the provider is down a server starts, tokens work, and sessions wait", async () => {
  const { provider, itsy, server, serve, signedIn } = await start(RECHECK);
  const ann = await signedIn("ann");
  provider.state.isDown = true;
  const { token } = await itsy.json("token", "create", "payroll", "--as", "group:hr");
  const late = await serve({ ITSY_ACCESS_TOKEN: "guest" });
  await outlastShortest();
  for (const each of [server, late]) expect(await readable(each, ann.headers())).toBe(503);
  expect(await readable(late, bearer(token))).toEqual(HR);
  expect(await readable(late, bearer("guest"))).toEqual(STAFF);
  expect(await readable(late, ADMIN)).toEqual(["Canteen", "Diary", "Plan"]);
  expect((await ann.open("admin")).text).toMatch(/does not answer.*Admin token/s);
  const guest = browserFor(late);
  expect((await guest.open("")).text).toMatch(/Sign in with your account.*Access token/s);
  await guest.open("sign-in", { method: "POST", body: "role=visitor&token=guest" });
  expect(await readable(late, { cookie: `${guest.headers().cookie}; ${ann.headers().cookie}` })).toEqual(STAFF);
  provider.state.isDown = false;
  expect(await readable(late, ann.headers())).toEqual(HR);
});
