import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { decodeContent } from "../src/sources/web/net/content-coding.ts";
import { ZSTD_PAGE } from "./support/documents.ts";
import { crawlSite, found } from "./support/itsy.ts";
import { note } from "./support/site.ts";

test("zstd is unpacked, and a body in an unknown coding fails unless it is plain", async () => {
  const coded = (coding, body) => ({ headers: { "content-encoding": coding }, body });
  const { engine, site } = await crawlSite({
    "/zstd": coded("zstd", ZSTD_PAGE),
    "/twice": coded("zstd, gzip", gzipSync(ZSTD_PAGE)),
    "/plain": coded("text", note("sencha")),
    "/unknown": coded("compress", gzipSync(note("tea"))),
  });
  for (const path of ["/zstd", "/twice"]) expect((await engine.show(site.url(path))).text).toBe("tea");
  expect(await found(engine, "sencha")).toEqual(["/plain"]);
  expect((await engine.status()).failed).toEqual({ unreadable: 1 });
});

/** A frame (RFC 8878) of blocks that each repeat one byte. */
function frame(windowLog, blockCount, blockBytes) {
  const blocks = Array.from({ length: blockCount }, (_, i) => {
    const block = Buffer.alloc(4, "a");
    block.writeUIntLE((blockBytes << 3) | 2 | Number(i === blockCount - 1), 0, 3);
    return block;
  });
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3]), ...blocks]);
}

test("a zstd body is bounded in its size and in its window", async () => {
  const unpack = (body) => decodeContent(body, { "content-encoding": "zstd" }, 1e6);
  expect(await unpack(Buffer.concat([frame(20, 3, 1000), frame(20, 1, 5)]))).toEqual(Buffer.alloc(3005, "a"));
  for (const body of [frame(20, 100, 100_000), frame(28, 2, 10)])
    await expect(unpack(body)).rejects.toMatchObject({ reason: "too-large" });
});
