import { expect, test } from "vitest";
import { toModel } from "./options.ts";

const timeoutOf = (host: string, llmTimeout?: number): number | null | undefined =>
  toModel({ llmUrl: `http://${host}/v1`, llmModel: "tiny", llmTimeout })?.timeoutMs;

test("only a remote model has a timeout that nobody asked for", () => {
  for (const host of ["localhost:11434", "[::1]", "192.168.1.5", "ollama:11434", "host.docker.internal", "mac.local"])
    expect([timeoutOf(host), timeoutOf(host, 500)], host).toEqual([null, 500]);
  for (const host of ["api.example.com", "local.example.com"])
    expect([timeoutOf(host), timeoutOf(host, 600_000)], host).toEqual([30_000, 600_000]);
});
