import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commandIn, pathOf, scratch } from "./support/itsy.ts";
import { says, startModel } from "./support/model.ts";
import { ADMIN, serveSite } from "./support/server.ts";
import { filler, hub, note, page, startSite } from "./support/site.ts";

const BEHIND_PROXY = ["--user-header", "Remote-User", "--groups-header", "Remote-Groups", "--trust-proxy", "127.0.0.1"];
const [ANN, BO] = [{ "remote-user": "ann", "remote-groups": "hr" }, { "remote-user": "bo" }];
const PAGES = {
  "/canteen": page("Canteen", `<p>Lunch is served at noon. ${filler(1)}</p>`),
  "/hr/plan": page("Redundancies", `<p>The redundancies are announced after lunch on Friday. ${filler(2)}</p>`),
};
const rule = (match, reader) => `[[restrict]]\nmatch = "${match}"\nreaders = ["${reader}"]\n`;

function serveIntranet(args = []) {
  const itsy = commandIn(scratch({ "itsy.toml": rule("/hr/**", "group:hr") + rule("/bord/**", "group:board") }));
  return serveSite(PAGES, [...BEHIND_PROXY, "--rate-limit", 0, ...args], { itsy });
}

describe("the owner", () => {
  test("is told who may read a page, and whether a visitor may", async () => {
    const { site, ask, admin } = await serveIntranet();
    const url = site.url("/hr/plan");
    const rulesFor = async (more) => (await admin(`why?url=${url}${more}`)).json().rules;
    expect(await rulesFor("")).toEqual([{ kind: "restrict", name: "/hr/**", readers: ["group:hr"], note: "" }]);
    expect(await rulesFor("&as=user:ann&as=group:HR")).toMatchObject([{ admits: true }]);
    expect(await rulesFor("&as=user:bo")).toMatchObject([{ admits: false }]);
    expect(await rulesFor("&as=")).toMatchObject([{ admits: false }]);

    const explained = (asked) => ask(`/admin/pages?${new URLSearchParams(asked)}`, { headers: ADMIN });
    expect((await explained({ url, as: "user:ann, group:hr" })).text).toContain("This visitor may read it");
    expect((await explained({ url, as: "user:bo" })).text).toContain("This visitor may not read it");
    expect((await explained({ url: site.url("/canteen") })).text).toContain("open to all who get in");
    const refused = await explained({ url, as: "<b>hr" });
    expect([refused.status, refused.text.includes("<b>hr")]).toEqual([400, false]);
    expect(refused.text).toContain("must be user:NAME, group:NAME");
    expect(refused.text).toContain('value="&lt;b&gt;hr"');
  });

  test("sees first the rule that matches no page", async () => {
    const { ask } = await serveIntranet();
    const textAt = async (path) => (await ask(path, { headers: ADMIN })).text;
    expect(await textAt("/admin/access")).toMatch(/\/bord\/\*\*.*matches no page.*\/hr\/\*\*.*1 page</s);
    expect(await textAt("/admin")).toContain("matches no page");
  });

  test("is shown the rules that hold while itsy.toml is broken", async () => {
    const { site, ask, admin, itsy } = await serveIntranet();
    const path = join(itsy.folder, "itsy.toml");
    writeFileSync(path, rule("/canteen", "group:staff"));
    expect((await ask("/api/search?q=noon", { headers: BO })).json().total).toBe(0);
    writeFileSync(path, "[[");
    expect((await admin("status")).json().rules).toMatchObject([{ name: "/canteen", pages: 1 }]);
    expect((await admin(`why?url=${site.url("/canteen")}&as=user:bo`)).json().rules).toMatchObject([{ admits: false }]);
  });

  test("who is named by --owners is offered no stored copy that they may not read", async () => {
    const { site, ask } = await serveIntranet(["--owners", "user:bo"]);
    const explained = async (path) => (await ask(`/admin/pages?url=${site.url(path)}`, { headers: BO })).text;
    expect(await explained("/canteen")).toContain("Stored copy");
    expect(await explained("/hr/plan")).toMatch(/^(?!.*Stored copy).*group:hr/s);
  });

  test("searches as any visitor, which is not recorded", async () => {
    const { ask, admin } = await serveIntranet();
    const pathsFor = async (more) =>
      (await admin(`search?q=lunch${more}`))
        .json()
        .hits.map(({ url }) => pathOf(url))
        .sort();
    expect(await pathsFor("")).toEqual(["/canteen"]);
    expect(await pathsFor("&as=user:ann&as=group:hr")).toEqual(["/canteen", "/hr/plan"]);
    const { status, json } = await admin("search?q=lunch&as=hr");
    expect([status, json().error]).toEqual([400, expect.stringContaining('not "hr"')]);

    const shownTo = async (as) => (await ask(`/admin/access?q=lunch&as=${as}`, { headers: ADMIN })).text;
    expect(await shownTo("user:ann+group:hr")).toMatch(/may read <strong>3<.*Friday/s);
    expect(await shownTo("user:bo")).toContain("may read <strong>2<");
    expect(await shownTo("user:bo")).not.toContain("Friday");
    expect((await admin("report")).json().searches).toBe(0);
  });

  test("names a source's readers when adding it", async () => {
    const { ask, admin, settled } = await serveIntranet();
    const [first, second] = [
      await startSite({ "/": hub("/a"), "/a": note("payroll") }),
      await startSite({ "/": note("merger") }),
    ];
    const body = String(new URLSearchParams({ seed: first.url(), readers: "group:Domain Admins, group:hr" }));
    const headers = { ...ADMIN, "content-type": "application/x-www-form-urlencoded" };
    expect((await ask("/admin/add", { method: "POST", headers, body })).status).toBe(303);
    const add = (readers) => admin("sources", { method: "POST", json: { seed: second.url(), readers } });
    expect((await add(["bo"])).json().error).toContain("user:NAME");
    expect((await add(["user:bo"])).status).toBe(202);
    await settled();

    const totalFor = async (headers, q) => (await ask(`/api/search?q=${q}`, { headers })).json().total;
    expect([await totalFor(ANN, "payroll"), await totalFor(BO, "payroll")]).toEqual([1, 0]);
    expect([await totalFor(ANN, "merger"), await totalFor(BO, "merger")]).toEqual([0, 1]);
    expect((await ask("/admin", { headers: ADMIN })).text).toMatch(
      /group:domain admins<\/code> or <code[^>]*>group:hr/,
    );
  });
});

describe("between visitors", () => {
  test("a written answer's link works for its visitor alone, and only while they may read its pages", async () => {
    const model = await startModel(says("They are announced on Friday, I gather [1]."));
    const { ask, itsy } = await serveIntranet(model.flags);
    const asked = "/?q=When+are+the+redundancies+announced%3F";
    const { headers } = await ask(asked, { method: "POST", headers: { ...ANN, accept: "text/html" } });
    const shownTo = async (visitor) => (await ask(headers.location.slice(1), { headers: visitor })).text;
    expect(await shownTo(ANN)).toContain("I gather");
    expect(await shownTo({ ...ANN, "remote-user": "cy" })).not.toContain("I gather");
    expect(await shownTo(BO)).not.toContain("Friday");
    writeFileSync(join(itsy.folder, "itsy.toml"), rule("/hr/**", "group:board"));
    expect(await shownTo(ANN)).not.toContain("Friday");
  });

  test("keystrokes from one address are not joined", async () => {
    const { ask, admin } = await serveIntranet();
    await ask("/api/search?q=lun&typing", { headers: ANN });
    await ask("/api/search?q=lunch&typing", { headers: BO });
    expect((await admin("report")).json().searches).toBe(2);
  });

  test("one's questions do not use up another's limit", async () => {
    const { ask } = await serveIntranet(["--ask-limit", 1]);
    const statusFor = async (headers) =>
      (await ask("/api/ask", { method: "POST", headers, json: { question: "When is lunch?" } })).status;
    expect([await statusFor(ANN), await statusFor(ANN), await statusFor(BO)]).toEqual([200, 429, 200]);
  });

  test("no cache may keep a response", async () => {
    const { site, ask } = await serveIntranet();
    for (const path of ["/?q=lunch", "/api/search?q=lunch", "/api/suggest?q=red", `/copy?url=${site.url("/hr/plan")}`])
      expect((await ask(path, { headers: ANN })).headers["cache-control"], path).toBe("no-store");
  });
});
