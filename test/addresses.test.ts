import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, test, vi } from "vitest";
import { HttpClient } from "../src/sources/web/net/http.ts";
import { PrivateHostPolicy } from "../src/sources/web/net/private-hosts.ts";
import { startSite } from "./support/site.ts";

test("only a seed's host may be private, and the rest of its domain if the seed itself is", async () => {
  const hosts = new PrivateHostPolicy(
    ["www.public.example", "wiki.corp.example", "127.0.0.1"],
    async (hostname) => hostname !== "www.public.example",
  );
  const names = [
    "www.public.example",
    "admin.public.example",
    "hr.corp.example",
    "other.example",
    "127.0.0.1",
    "127.0.0.2",
  ];
  expect(await Promise.all(names.map((name) => hosts.allow(name)))).toEqual([true, false, true, false, true, false]);
});

test("a name that resolves to a private address is refused before any connection", async () => {
  const site = await startSite({ "/": "inside" }, { host: "127.0.0.2" });
  const lookup = vi
    .spyOn(dns, "lookup")
    .mockImplementation((_name, _options, callback) => callback(null, [{ address: "127.0.0.2", family: 4 }]));
  syncBuiltinESMExports();
  const client = new HttpClient();
  onTestFinished(() => {
    lookup.mockRestore();
    syncBuiltinESMExports();
    return client.close();
  });
  const request = { url: `http://innocent.example:${site.port}/`, headers: {}, timeoutMs: 5000, maxBytes: 100 };
  await expect(client.request({ ...request, mayBePrivate: false })).rejects.toMatchObject({
    reason: "private-address",
  });
  expect(site.requests).toEqual([]);
  expect(String((await client.request({ ...request, mayBePrivate: true })).body)).toBe("inside");
});
