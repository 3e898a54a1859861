import { Decompress } from "fzstd";
import { FetchFailure, tooLarge } from "./failure.ts";

/** The most that the reference decoder takes by default. */
const MAX_WINDOW_BYTES = 2 ** 27;
/** fzstd moves its whole window after each block, so a small body of many blocks could hold up the crawl for minutes. */
const MAX_MOVED_BYTES = 2 ** 34;

/** Node's own zlib has Zstandard only from 22.15 on. */
export function unzstd(body: Buffer, maxBytes: number): Buffer {
  const blocks: Uint8Array[] = [];
  let length = 0;
  let moved = 0;
  const stream = new Decompress((block) => {
    // The library has no limit on the window, and no public way to learn its size.
    const windowBytes: number = Reflect.get(stream, "s")?.w?.length ?? 0;
    length += block.length;
    moved += windowBytes;
    if (length > maxBytes) throw tooLarge(maxBytes);
    if (windowBytes > MAX_WINDOW_BYTES || moved > MAX_MOVED_BYTES)
      throw new FetchFailure("too-large", "its zstd body would take too much memory or time to unpack");
    blocks.push(block);
  });
  stream.push(body, true);
  return Buffer.concat(blocks);
}
