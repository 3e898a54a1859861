/** The first byte of what kernels/base/lz4.ts writes. No stream in zlib's format starts with it. */
export const LZ4_FRAME = 1;
