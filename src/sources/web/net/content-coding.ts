import { promisify } from "node:util";
import { brotliDecompress, constants, inflateRaw, unzip } from "node:zlib";
import { Decompress } from "fzstd";
import { codeOf } from "../../../base/errors.ts";
import type { HttpHeaders } from "../../../document/headers.ts";
import { FetchFailure, tooLarge } from "./failure.ts";

const MAX_CODINGS = 4;
/** `chunked` is undone before this. The last few are what servers write by mistake for a plain body. */
const NO_CODING = /^(?:|chunked|identity|none|binary|utf-?8)$/;
/** As far as the MIME Sniffing standard looks. */
const SNIFFED_BYTES = 1445;
// biome-ignore lint/suspicious/noControlCharactersInRegex: that standard's "binary data bytes"
const BINARY_BYTE = /[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: how PDF, zip, UTF-16, images and fonts start
const FILE_SIGNATURE = /^(?:%PDF-|PK\x03\x04|\xff\xfe|\xfe\xff|\x89PNG|GIF8|\xff\xd8\xff|RIFF|wOF[F2])/;

/** Whether `decodeContent` may have anything to undo. */
export function hasCoding(headers: HttpHeaders): boolean {
  return headers["content-encoding"] !== undefined || (headers["transfer-encoding"] ?? "chunked") !== "chunked";
}

/** Undoes `Content-Encoding`, and any compression that `Transfer-Encoding` names. Throws a `FetchFailure`. */
export async function decodeContent(raw: Buffer, headers: HttpHeaders, maxBytes: number): Promise<Buffer> {
  const codings = [headers["content-encoding"], headers["transfer-encoding"]]
    .join()
    .split(",")
    .map((name) => name.trim().toLowerCase())
    .filter((name) => !NO_CODING.test(name));
  if (codings.length > MAX_CODINGS)
    throw new FetchFailure("unreadable", `its body is compressed more than ${MAX_CODINGS} times`);
  let body = raw;
  for (const coding of codings.reverse()) {
    if (body.length === 0) break;
    body = await undo(coding, body, maxBytes).catch((error) => {
      if (error instanceof FetchFailure) throw error;
      throw codeOf(error) === "ERR_BUFFER_TOO_LARGE"
        ? tooLarge(maxBytes)
        : new FetchFailure("unreadable", `its body is not valid ${coding}`);
    });
  }
  return body;
}

/** Whether the bytes are text or a file of a known type, and so are not compressed, whatever a header says. */
export function looksUncompressed(body: Buffer): boolean {
  const start = body.toString("latin1", 0, SNIFFED_BYTES);
  return FILE_SIGNATURE.test(start) || !BINARY_BYTE.test(start);
}

async function undo(coding: string, body: Buffer, maxBytes: number): Promise<Buffer> {
  const zlibOptions = { maxOutputLength: maxBytes, finishFlush: constants.Z_SYNC_FLUSH };
  if (coding === "br") return promisify(brotliDecompress)(body, { maxOutputLength: maxBytes });
  if (coding === "zstd") return unzstd(body, maxBytes);
  // Some servers send "deflate" without zlib's header, whose low four bits are 8.
  if (coding === "deflate" && (body[0] & 0x0f) !== 8) return promisify(inflateRaw)(body, zlibOptions);
  if (/^(?:(?:x-)?gzip|deflate)$/.test(coding)) return promisify(unzip)(body, zlibOptions);
  if (looksUncompressed(body)) return body;
  throw new FetchFailure(
    "unreadable",
    `its body has a content coding that itsy does not know (${coding.slice(0, 40)})`,
  );
}

/** The most that the reference decoder takes by default. */
const MAX_WINDOW_BYTES = 2 ** 27;
/** fzstd moves its whole window after each block, so a small body of many blocks could hold up the crawl for minutes. */
const MAX_MOVED_BYTES = 2 ** 34;

/** Node's own zlib has Zstandard only from 22.15 on. */
function unzstd(body: Buffer, maxBytes: number): Buffer {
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
