import dns from "node:dns";
import { once } from "node:events";
import { syncBuiltinESMExports } from "node:module";
import { connect, createServer } from "node:net";
import { generate } from "selfsigned";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { HttpClient } from "../src/sources/web/net/http.ts";
import { proxyFor } from "../src/sources/web/net/proxy.ts";
import { commandIn, scratch } from "./support/itsy.ts";
import { note, startSite } from "./support/site.ts";

function setEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

test.each([
  [{ https_proxy: "proxy:3128" }, "https", "http://proxy:3128"],
  [{ https_proxy: "ann:pw@proxy" }, "https", "http://ann:pw@proxy:1080"],
  [{ https_proxy: "http://lower", HTTPS_PROXY: "http://upper" }, "https", "http://lower"],
  [{ HTTPS_PROXY: "http://own", all_proxy: "http://all" }, "https", "http://own"],
  [{ https_proxy: "http://own", ALL_PROXY: "socks5h://all" }, "http", "socks5h://all"],
  [{ HTTP_PROXY: "http://forged", REQUEST_METHOD: "GET" }, "http", ""],
])("%j sends %s through %j", (variables, scheme, proxy) => {
  setEnvironment(variables);
  expect(proxyFor(`${scheme}://a.example/`)).toBe(proxy);
});

test.each([
  ["corp.example", ["corp.example", "wiki.corp.example", "1.corp.example."], ["notcorp.example"]],
  ["a.example, .Corp.Example", ["corp.example", "wiki.corp.example"], ["example"]],
  ["*.corp.example:8080", ["wiki.corp.example:8080"], ["wiki.corp.example"]],
  ["10.0.0.0/8 192.168.1.7", ["10.2.3.4:81", "192.168.1.7"], ["11.0.0.1", "192.168.1.70", "10.example"]],
  ["::1,fd00::/8,[fe80::2]:80", ["[::1]", "[fd12::5]", "[fe80::2]"], ["[fe80::1]"]],
  ["10.0.0.0/99,0.1,/", [], ["10.0.0.1"]],
  ["*", ["a.example", "10.0.0.1"], []],
])("no_proxy=%s", (list, direct, proxied) => {
  setEnvironment({ http_proxy: "http://proxy:1", NO_PROXY: list });
  expect([...direct, ...proxied].filter((host) => proxyFor(`http://${host}/`) === "")).toEqual(direct);
});

/** A SOCKS5 proxy (RFC 1928, with the login of RFC 1929) that leads every tunnel to `port` on loopback. */
async function startSocks(port) {
  const [targets, logins] = [[], []];
  const server = createServer(async (socket) => {
    const exchange = async (...bytes) => (await once(socket.write(Buffer.from(bytes)) && socket, "data"))[0];
    socket.on("error", () => {});
    const [greeting] = await once(socket, "data");
    const hasLogin = greeting.subarray(2).includes(2);
    if (hasLogin) logins.push((await exchange(5, 2)).toString("latin1"));
    const request = await (hasLogin ? exchange(1, 0) : exchange(5, 0));
    targets.push(request[3] === 1 ? request.subarray(4, 8).join(".") : request.subarray(5, -2).toString());
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    socket.pipe(connect(port, "127.0.0.1").on("error", () => {})).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { host: `127.0.0.1:${server.address().port}`, targets, logins };
}

async function get(url, mayBePrivate = true) {
  const client = new HttpClient();
  onTestFinished(() => client.close());
  return String((await client.request({ url, headers: {}, timeoutMs: 5000, maxBytes: 100, mayBePrivate })).body);
}

function resolveAllToLoopback() {
  const result = { address: "127.0.0.1", family: 4 };
  vi.spyOn(dns, "lookup").mockImplementation((_, options, callback) =>
    options.all ? callback(null, [result]) : callback(null, result.address, 4),
  );
  vi.spyOn(dns.promises, "lookup").mockResolvedValue([result]);
  syncBuiltinESMExports();
}

test.each([
  ["socks5h", "wiki.example"],
  ["SOCKS5", "127.0.0.1"],
])("a %s proxy is asked for %s, and never for a private address that no seed names", async (scheme, target) => {
  const site = await startSite({ "/": "inside" });
  const socks = await startSocks(site.port);
  setEnvironment({ all_proxy: `${scheme}://ann:p%40ss@${socks.host}` });
  resolveAllToLoopback();
  for (const url of ["http://wiki.example/", site.url()])
    await expect(get(url, false)).rejects.toMatchObject({ reason: "private-address" });
  expect(await get("http://wiki.example/")).toBe("inside");
  expect([socks.targets, socks.logins]).toEqual([[target], ["\x01\x03ann\x04p@ss"]]);
  expect(site.requests.map(({ headers }) => headers.host)).toEqual(["wiki.example"]);
});

test("https goes through a SOCKS proxy, with its certificate checked", async () => {
  const extensions = [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }];
  const { private: key, cert } = await generate([{ name: "commonName", value: "test" }], {
    algorithm: "sha256",
    extensions,
  });
  const site = await startSite({ "/": note("secure") }, { tls: { key, cert } });
  const socks = await startSocks(site.port);
  setEnvironment({ https_proxy: `socks5h://${socks.host}` });
  await expect(get(site.url())).rejects.toMatchObject({ reason: "tls" });
  const env = { NODE_EXTRA_CA_CERTS: "ca.pem" };
  const { stdout } = await commandIn(scratch({ "ca.pem": cert })).start(["crawl", site.url(), "--json"], { env }).done;
  expect(JSON.parse(stdout).pages).toBe(1);
  expect(socks.targets.length).toBeGreaterThan(1);
});

test("a proxy with no scheme is an HTTP proxy, and is sent its login", async () => {
  const [site, proxy] = [
    await startSite({}),
    await startSite({ "*": ({ headers }) => headers["proxy-authorization"] }),
  ];
  setEnvironment({ http_proxy: `token@127.0.0.1:${proxy.port}` });
  expect(await get(site.url())).toBe(`Basic ${btoa("token:")}`);
});

test.each(["socks4://ann:secret@127.0.0.1:1", "http://ann:secret@"])("no request goes around %s", async (proxy) => {
  const site = await startSite({});
  setEnvironment({ http_proxy: proxy });
  const { message } = await get(site.url()).catch((error) => error);
  expect(message).toMatch(/^the proxy in http_proxy/);
  expect([message.includes("secret"), site.requests]).toEqual([false, []]);
});
