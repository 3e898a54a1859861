import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";

/** Brotli at its quickest compresses HTML four or five to one, and takes much less time than parsing it. */
export function compressBody(body: Uint8Array): Uint8Array {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_SIZE_HINT]: body.length };
  return brotliCompressSync(body, { params, chunkSize: Math.max(constants.Z_MIN_CHUNK, body.length >> 1) });
}

export function decompressBody(stored: Uint8Array): Buffer {
  return brotliDecompressSync(stored);
}

/** `rendered` is the page's markup after its scripts had run. */
export function decompressResponse(stored: { body: Uint8Array; rendered: Uint8Array | null }): {
  body: Buffer;
  rendered: string | undefined;
} {
  return {
    body: decompressBody(stored.body),
    rendered: stored.rendered ? `${decompressBody(stored.rendered)}` : undefined,
  };
}
