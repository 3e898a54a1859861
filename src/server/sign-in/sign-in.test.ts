import type { IncomingMessage } from "node:http";
import { describe, expect, test } from "vitest";
import { checkFilePermissions, toSettings } from "../settings.ts";
import { needsUserinfo, readClaims } from "./claims.ts";
import { ProxyHeaders } from "./proxy-headers.ts";
import { seal, unseal } from "./seal.ts";

const OWN = "https://login.example.com/realms/staff";
const GOOGLE = "https://accounts.google.com";
const ANY_TENANT = "https://login.microsoftonline.com/common/v2.0";
const ONE_TENANT = "https://login.microsoftonline.com/7d1a2c/v2.0";

describe("options", () => {
  const settingsOf = (options, environment = { ITSY_OIDC_SECRET: "secret" }) =>
    toSettings(options, {}, {}, environment);
  const oidc = (oidcIssuer = OWN) => ({ oidcIssuer, oidcClientId: "itsy" });
  const proxy = { userHeader: "Remote-User", trustProxy: ["10.0.0.1"] };

  test.each([
    [{ userHeader: "Remote-User" }, "--trust-proxy"],
    [{ groupsHeader: "Remote-Groups" }, "--groups-header needs --user-header"],
    [{ oidcClientId: "itsy" }, "--oidc-client-id needs --oidc-issuer"],
    [{ oidcIssuer: OWN }, "needs --oidc-client-id"],
    [{ visitors: ["group:staff"] }, "--visitors needs"],
    [{ ...proxy, visitors: [] }, "an empty list"],
    [{ ...oidc(), ...proxy }, "not both"],
    [oidc("http://login.example.com"), "https://"],
    [oidc(GOOGLE), "--visitors"],
    [oidc(`${GOOGLE}/.well-known/openid-configuration`), "--visitors"],
    [{ ...oidc(ANY_TENANT), owners: ["group:it"] }, "--visitors"],
    [oidc("https://GitLab.com."), "--visitors"],
  ])("%j is refused", (options, complaint) => {
    expect(() => settingsOf(options)).toThrow(complaint);
  });

  test("a provider needs its secret", () => {
    expect(() => settingsOf(oidc(), {})).toThrow("ITSY_OIDC_SECRET");
  });

  test("a sign-in guards any address, and turns file permissions on", () => {
    for (const options of [proxy, oidc(), oidc(ONE_TENANT), { ...oidc(GOOGLE), visitors: ["user:*@example.com"] }]) {
      expect(settingsOf({ ...options, host: "0.0.0.0" })).toMatchObject({ isPrivate: true, filePermissions: true });
      expect(settingsOf({ ...options, filePermissions: false }).filePermissions).toBe(false);
    }
    expect(settingsOf({})).toMatchObject({ isPrivate: false, filePermissions: false });
  });

  test("file permissions are refused for a folder on Windows", () => {
    const check = (kind, platform) => () => checkFilePermissions(settingsOf(proxy), [{ kind }], platform);
    expect(check("folder", "win32")).toThrow("--no-file-permissions");
    expect(check("web", "win32")).not.toThrow();
    expect(check("folder", "linux")).not.toThrow();
  });
});

describe("claims", () => {
  const settingsOf = (issuer = OWN, more = {}) => ({
    issuer: new URL(issuer),
    userClaims: ["email", "preferred_username"],
    groupsClaim: "groups",
    ...more,
  });
  const email = "ann@example.com";

  test.each([
    [OWN, { email, email_verified: true }, {}, true],
    [OWN, { email, email_verified: "true" }, {}, true],
    [OWN, { email }, {}, true],
    [OWN, { email, email_verified: false }, {}, false],
    [OWN, { email, email_verified: "false" }, { email, email_verified: true }, false],
    [OWN, { email }, { email, email_verified: false }, false],
    [OWN, { email }, { email: "eve@example.com", email_verified: true }, false],
    [OWN, { email }, null, false],
    [OWN, { preferred_username: email, email: "eve@example.com", email_verified: true }, {}, false],
    [ONE_TENANT, { preferred_username: email }, null, true],
    [ONE_TENANT, { email, xms_edov: false }, {}, false],
    [ANY_TENANT, { email, preferred_username: email }, {}, false],
    [ANY_TENANT, { email, xms_edov: true }, {}, true],
    [GOOGLE, { email, email_verified: true, hd: "example.com" }, {}, true],
    [GOOGLE, { email, email_verified: true }, {}, false],
  ])("at %s, %j with userinfo %j vouches for the address: %s", (issuer, idToken, userinfo, counts) => {
    const { person, doubts } = readClaims(settingsOf(issuer), { sub: "1", ...idToken }, userinfo);
    expect(person.principals.includes(`user:${email}`)).toBe(counts);
    expect(doubts.some((doubt) => doubt.startsWith(`user:${email} does not count`))).toBe(!counts);
  });

  test.each([
    ["groups", { groups: ["HR", "/sales/hr", 7, ""] }, ["group:hr", "group:/sales/hr", "group:sales/hr"]],
    ["groups", { groups: "hr" }, ["group:hr"]],
    ["realm_access.roles", { realm_access: { roles: ["hr"] } }, ["group:hr"]],
    ["https://example.com/groups", { "https://example.com/groups": ["hr"] }, ["group:hr"]],
    ["constructor.name", {}, []],
  ])("the claim %s of %j gives %j", (groupsClaim, claims, principals) => {
    expect(readClaims(settingsOf(OWN, { groupsClaim }), { sub: "1", ...claims }, {}).person.principals).toEqual(
      principals,
    );
  });

  test("groups that are left out are asked of userinfo, and then reported", () => {
    const whole = { sub: "1", email, email_verified: true, preferred_username: "ann", groups: [] };
    const overage = { ...whole, groups: undefined, _claim_names: { groups: "src1" } };
    expect([needsUserinfo(settingsOf(), whole), needsUserinfo(settingsOf(), overage)]).toEqual([false, true]);
    expect(readClaims(settingsOf(), overage, {})).toEqual({
      person: { name: email, principals: [`user:${email}`, "user:ann"] },
      doubts: [expect.stringContaining("too many")],
    });
  });
});

test.each([
  ["10.0.0.1", "::ffff:10.0.0.1", true],
  ["::ffff:10.0.0.1", "10.0.0.1", true],
  ["10.0.0.0/24", "::ffff:10.0.0.255", true],
  ["10.0.0.0/24", "10.0.1.1", false],
  ["fd00::/8", "fd12::1", true],
  ["fe80::/10", "fe80::1%br-lan.2", true],
  ["127.0.0.1", "::1", false],
])("--trust-proxy %s believes the peer %s: %s", (range, remoteAddress, isBelieved) => {
  const settings = { userHeader: "User", groupsHeader: null, groupsSeparator: ",", signOutUrl: null };
  const request = { socket: { remoteAddress }, headers: { user: "ann" }, headersDistinct: { user: ["ann"] } };
  const person = new ProxyHeaders(settings, [range], () => {}).personOf(request as unknown as IncomingMessage);
  expect(person !== null).toBe(isBelieved);
});

test("a sealed text opens only whole, and with its key", () => {
  const [key, other] = [Buffer.alloc(32, 1), Buffer.alloc(32, 2)];
  const sealed = seal("Zoë", key);
  expect([unseal(sealed, key), unseal(sealed, other), unseal(sealed.slice(0, -2), key), unseal("", key)]).toEqual([
    "Zoë",
    null,
    null,
    null,
  ]);
});
