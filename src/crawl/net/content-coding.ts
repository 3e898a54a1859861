import { promisify } from "node:util";
import { brotliDecompress, constants, inflateRaw, unzip } from "node:zlib";
import { codeOf } from "../../base/errors.ts";
import type { Headers } from "../../extract/headers.ts";
import { FetchFailure, tooLarge } from "./failure.ts";

/** Undoes `Content-Encoding`. As in a browser, an encoding that is not known is taken for none. */
export async function decodeContent(raw: Buffer, headers: Headers, maxBytes: number): Promise<Buffer> {
  const encodings = String(headers["content-encoding"] ?? "")
    .toLowerCase()
    .split(",", 4);
  const zlibOptions = { maxOutputLength: maxBytes, finishFlush: constants.Z_SYNC_FLUSH };
  let body = raw;
  try {
    for (const encoding of encodings.map((name) => name.trim()).reverse()) {
      if (body.length === 0) break;
      if (encoding === "br") body = await promisify(brotliDecompress)(body, { maxOutputLength: maxBytes });
      // Some servers send "deflate" without zlib's header, whose low four bits are 8.
      else if (encoding === "deflate" && (body[0] & 0x0f) !== 8) body = await promisify(inflateRaw)(body, zlibOptions);
      else if (/^(?:(?:x-)?gzip|deflate)$/.test(encoding)) body = await promisify(unzip)(body, zlibOptions);
    }
    return body;
  } catch (error) {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE"
      ? tooLarge(maxBytes)
      : new FetchFailure("unreadable", `its body is not valid ${encodings}`);
  }
}
