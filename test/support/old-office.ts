import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** A file that LibreOffice wrote. `make.py`, beside it, has its text. */
export const fixture = (name) => gunzipSync(readFileSync(new URL(`../fixtures/office/${name}.gz`, import.meta.url)));

const numbers =
  (bytes) =>
  (...values) => {
    const buffer = Buffer.alloc(bytes * values.length);
    for (const [i, value] of values.entries()) buffer.writeUIntLE(value >>> 0, i * bytes, bytes);
    return buffer;
  };
export const [u16, u32] = [numbers(2), numbers(4)];
export const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
export const wide = (text) => Buffer.from(text, "utf16le");

/** `length` zeros, with each of `parts` at its offset. */
export function placed(length, parts) {
  const buffer = Buffer.alloc(length);
  for (const [at, part] of parts) Buffer.from(part).copy(buffer, at);
  return buffer;
}

/**
 * A compound file, for what LibreOffice no longer writes. Its sectors have 4,096 bytes: the table, the directory and
 * then the streams, each padded so that none lies in the mini stream.
 */
export function compoundFile(streams) {
  const table = [-3, -2];
  const entry = (name, type, right, child, start, size) =>
    placed(128, [
      [0, wide(name)],
      [66, [type]],
      [68, u32(-1, right, child)],
      [116, u32(start, size)],
    ]);
  const entries = [entry("Root Entry", 5, -1, 1, -2, 0)];
  const contents = Object.entries(streams).map(([name, bytes], i, all) => {
    const sectors = Math.max(1, Math.ceil(bytes.length / 4096));
    entries.push(entry(name, 2, i + 1 < all.length ? i + 2 : -1, -1, table.length, Math.max(4096, bytes.length)));
    for (let left = sectors; left > 0; left--) table.push(left > 1 ? table.length + 1 : -2);
    return placed(4096 * sectors, [[0, bytes]]);
  });
  const header = placed(4096, [
    [0, Buffer.from("d0cf11e0a1b11ae1", "hex")],
    [26, u16(4, 0xfffe, 12, 6)],
    [44, u32(1, 1, 0, 4096, -2, 0, -2, 0, 0, -1)],
  ]);
  return join(header, placed(4096, [[0, u32(...table)]]), placed(4096, [[0, join(...entries)]]), ...contents);
}
