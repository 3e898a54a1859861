import { once } from "node:events";
import { createServer } from "node:net";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { HttpClient } from "../src/sources/web/net/http.ts";
import { crawlSite, found } from "./support/itsy.ts";

afterEach(() => vi.unstubAllEnvs());

/** Answers each request with these pieces, and leaves the connection open. */
async function startServer(...pieces) {
  const sockets = [];
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.push(socket.on("error", () => {}));
    socket.on("data", async () => {
      for (const piece of pieces) await new Promise((resolve) => socket.write(piece, () => setImmediate(resolve)));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = new HttpClient();
  onTestFinished(() => client.close().then(() => void server.close()));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const request = {
    url: `${origin}/`,
    headers: {},
    timeoutMs: 5000,
    maxBytes: 100,
    mayBePrivate: true,
    isLenient: true,
  };
  return { sockets, origin, get: async (more = {}) => String((await client.request({ ...request, ...more })).body) };
}

test.each([
  "HTTP/1.1 200 OK\r\nMade By: hand\r\nContent-Length : 3\r\n\r\n",
  "HTTP/1.1 200 OK\r\nno colon\r\n: no name\r\nContent-Length: 3\r\n\r\n",
  "\r\nHTTP/1.0 200\nContent-Length: 3\n\n",
  "HTTP/1.1  200 OK\r\nServer: a\r\n\tb\x01\x7f\r\nContent-Length: 3\r\n\r\n",
  "HTTP/1.1 200 OK\r\nContent-Length: 3\r\nContent-Length: 3, 3\r\n\r\n",
  "HTTP/1.1 103 Early Hints\nLink: </a>\n\nHTTP/1.1 200 OK\nContent-Length: 3\n\n",
])("a page is read after the head %j, whole or in pieces", async (head) => {
  expect(await (await startServer(`${head}tea`)).get()).toBe("tea");
  expect(await (await startServer(...head, "tea")).get()).toBe("tea");
});

test("chunks count before a length, and lengths that differ fail", async () => {
  const chunked = "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\ntea\r\n0\r\n\r\n";
  expect(await (await startServer(chunked)).get()).toBe("tea");
  const { get } = await startServer("HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 3\r\n\r\ntea");
  await expect(get()).rejects.toMatchObject({ reason: "connection" });
});

test("what follows a mended response answers no other request", async () => {
  const { get, sockets } = await startServer(
    "HTTP/1.1 200 OK\nContent-Length: 3\n\ntea",
    "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\ngin",
  );
  expect([await get(), await get(), sockets.length]).toEqual(["tea", "tea", 2]);
});

test("the limits, the address rules and the proxy still hold", async () => {
  const { get, origin } = await startServer("HTTP/1.1 200 OK\nContent-Length: 3\n\ntea");
  await expect(get({ maxBytes: 2 })).rejects.toMatchObject({ reason: "too-large" });
  for (const url of [`${origin}/`, `${origin.replace("127.0.0.1", "localhost")}/`])
    await expect(get({ url, mayBePrivate: false })).rejects.toMatchObject({ reason: "private-address" });
  const endless = await startServer(`HTTP/1.1 200 OK\r\nServer: ${"a".repeat(400_000)}`);
  await expect(endless.get()).rejects.toMatchObject({ reason: "too-large" });

  const proxy = await startServer("HTTP/1.1 200 OK\nContent-Length: 7\n\nproxied");
  for (const [name, value] of Object.entries({ http_proxy: proxy.origin, no_proxy: "", NO_PROXY: "" }))
    vi.stubEnv(name, value);
  expect(await proxy.get({ url: `${origin}/` })).toBe("proxied");
});

test("a crawl asks again after a malformed head", async () => {
  const answer = (head) => (request) => void request.socket.end(`${head}Content-Type: text/html\r\n\r\n<p>oolong`);
  const { engine } = await crawlSite({ "/a": answer("HTTP/1.1 200 OK\r\nMade By: hand\r\n") });
  expect(await found(engine, "oolong")).toEqual(["/a"]);
});
