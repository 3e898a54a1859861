import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bearer, intranet, logOf, readable } from "./support/intranet.ts";
import { commandIn, scratch } from "./support/itsy.ts";
import { ADMIN, startServer } from "./support/server.ts";

const [STAFF, HR, ALL] = [["Canteen"], ["Canteen", "Plan"], ["Canteen", "Diary", "Plan"]];
const HEADERS = ["--user-header", "Remote-User", "--groups-header", "Remote-Groups"];
const PROXY = [...HEADERS, "--trust-proxy", "127.0.0.1"];
const as = (user, groups = "") => ({ "remote-user": user, "remote-groups": groups });

describe("a sign-in proxy", () => {
  test("names the visitor, in any script and with any number of groups", async () => {
    const server = await startServer([...PROXY, "--sign-out-url", "/oauth2/sign_out"], { itsy: await intranet() });
    const many = Array.from({ length: 1000 }, (_, i) => `project-with-a-long-name-${i}`);
    expect(await readable(server, as("bo", "staff"))).toEqual(STAFF);
    expect(await readable(server, as("ann", `${many}, HR ,`))).toEqual(HR);
    expect(await readable(server, as("ann", "/hr"))).toEqual(HR);
    expect(await readable(server, as("ann", "/sales/hr"))).toEqual(STAFF);
    for (const name of [Buffer.from("ZOË").toString("latin1"), "zoë"])
      expect(await readable(server, as(name))).toEqual(["Canteen", "Diary"]);
    const { text, headers } = await server.ask("/", { headers: as("<b>ann") });
    expect(text).toMatch(/>&lt;b&gt;ann<.*href="\/oauth2\/sign_out"/);
    expect(headers["cache-control"]).toBe("no-store");
  });

  test("must name exactly one user, and its own bearer token is passed over", async () => {
    const itsy = await intranet();
    const server = await startServer(PROXY, { itsy });
    for (const headers of [{}, { "remote-groups": "hr" }, as(" ", "hr"), bearer("a.b.c")])
      expect(await readable(server, headers)).toBe(401);
    for (const headers of [as(["ann", "bo"]), as("bo", ["hr", "staff"])])
      expect(await readable(server, headers)).toBe(400);
    expect(await readable(server, { ...as("ann", "hr"), ...bearer("a.b.c") })).toEqual(HR);
    expect(await readable(server, bearer((await itsy.json("token", "create", "a", "--as", "group:hr")).token))).toEqual(
      HR,
    );
    expect(await readable(server, ADMIN)).toEqual(ALL);
    expect((await server.ask("/healthz")).status).toBe(200);
  });

  test("is believed only as the socket's peer", async () => {
    const itsy = await intranet();
    const direct = await startServer([...HEADERS, "--trust-proxy", "127.0.0.9"], { itsy });
    const log = logOf(direct);
    expect(await readable(direct, { ...as("ann", "hr"), "x-forwarded-for": "127.0.0.9" })).toBe(401);
    await expect.poll(log, { timeout: 20_000 }).toContain("Remote-User from 127.0.0.1 was not believed");
  });

  test("takes its options from itsy.toml, and lets in only visitors and owners", async () => {
    const toml = `[serve]
      user-header = "Remote-User"
      groups-header = "Remote-Groups"
      groups-separator = "|"
      trust-proxy = "127.0.0.0/8"
      visitors = ["group:staff"]
      owners = ["group:it, london"]`;
    const itsy = await intranet({ "itsy.toml": toml });
    const server = await startServer([], { itsy, env: { ITSY_ADMIN_TOKEN: "" } });
    const [ann, ian, eve] = [as("ann", "staff|hr"), as("ian", "IT, London"), as("eve", "hr")];
    expect(await Promise.all([ann, ian, eve].map((headers) => readable(server, headers)))).toEqual([HR, STAFF, 403]);
    const adminFor = async (headers) => (await server.ask("/admin", { headers })).status;
    expect(await Promise.all([ann, ian, {}].map(adminFor))).toEqual([403, 200, 401]);
    const isOffered = async (headers) => (await server.ask("/", { headers })).text.includes('href="./admin"');
    expect(await Promise.all([ann, ian].map(isOffered))).toEqual([false, true]);
  });

  test("turns file permissions on, unless a flag or itsy.toml says otherwise", async () => {
    const itsy = commandIn(scratch({ "off.toml": "[serve]\nfile-permissions = false" }));
    // A temporary folder is its owner's alone.
    await itsy.run("crawl", scratch({ "menu.md": "# Menu\n\nLunch is soup." }));
    const off = ["--config", "off.toml"];
    const readableWith = async (args) => readable(await startServer([...PROXY, ...args], { itsy }), as("a-visitor"));
    const answers = await Promise.all(
      [[], ["--no-file-permissions"], off, [...off, "--file-permissions"]].map(readableWith),
    );
    expect(answers).toEqual([[], ["Menu"], ["Menu"], []]);
  });

  test("does not let another site read or act as the visitor", async () => {
    const args = [...PROXY, "--owners", "group:hr", "--cors", "*", "--cors", "https://wiki.test"];
    const server = await startServer(args, { itsy: await intranet() });
    const from = (origin) => ({ ...as("ann", "hr"), origin, "sec-fetch-site": "cross-site" });
    expect(await readable(server, from("https://other.test"))).toBe(403);
    expect(await readable(server, from("https://wiki.test"))).toEqual(HR);
    expect(await readable(server, { ...as("ann", "hr"), "sec-fetch-site": "cross-site" })).toEqual(HR);
    for (const path of ["/admin/block", "/api/admin/sources"]) {
      const headers = { ...from("https://wiki.test"), ...bearer("a.b.c") };
      expect((await server.ask(path, { method: "POST", headers, json: {} })).status, path).toBe(403);
    }
  });
});

describe("a program's token", () => {
  test("reads as whom it was made for, until it is revoked, and no backup brings it back", async () => {
    const itsy = await intranet();
    const server = await startServer([], { itsy });
    const { token } = await itsy.json("token", "create", "payroll", "--as", "group:HR");
    expect([await readable(server, bearer(token)), await readable(server)]).toEqual([HR, STAFF]);
    expect((await server.ask("/", { headers: bearer(token) })).headers["cache-control"]).toBe("no-store");
    expect(await itsy.json("token", "list")).toEqual({
      tokens: [{ name: "payroll", principals: ["group:hr"], createdAt: expect.any(String) }],
    });
    expect(readFileSync(join(itsy.folder, "itsy.sessions.db"), "latin1")).not.toContain(token.slice(5));
    await itsy.run("backup", "before.db");
    await itsy.run("token", "revoke", "payroll");
    expect(await readable(server, bearer(token))).toBe(401);
    expect((await itsy.run("restore", "before.db")).status).toBe(0);
    expect(await readable(server, bearer(token))).toBe(401);
  });

  test("opens the admin API if it is an owner's, and ends when its file is deleted", async () => {
    const itsy = await intranet();
    const server = await startServer(["--owners", "group:it"], { itsy, env: { ITSY_ADMIN_TOKEN: "" } });
    const create = async (name) => bearer((await itsy.json("token", "create", name, "--as", `group:${name}`)).token);
    const [it, hr] = [await create("it"), await create("hr")];
    const statusFor = async (headers) => (await server.admin("crawl", { headers })).status;
    expect([await statusFor(it), await statusFor(hr), await readable(server, it)]).toEqual([200, 403, STAFF]);
    rmSync(join(itsy.folder, "itsy.sessions.db"));
    expect([await statusFor(it), await statusFor(await create("it"))]).toEqual([401, 200]);
  });

  test("is refused a bad name, a bad reader, and a database that is not there", async () => {
    const itsy = await intranet();
    await itsy.run("token", "create", "payroll");
    for (const [args, status, complaint] of [
      [["create", "payroll"], 1, "already"],
      [["create", "group:hr"], 2, "a token's name"],
      [["create", "other", "--as", "hr"], 2, "--as must be user:NAME"],
      [["revoke", "other"], 1, "no token named other"],
    ])
      expect(await itsy.run("token", ...args)).toMatchObject({ status, stderr: expect.stringContaining(complaint) });
    expect((await commandIn().run("token", "create", "payroll")).stderr).toContain("no database at itsy.db");
  });
});
