// V8's bytecode for the joined command, kept in the user's cache folder. Parsing and compiling the command would take a
// third of a search's time. The cache is only ever a shortcut, so whatever goes wrong with it is passed over.
import { closeSync, fstatSync, mkdirSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import { cachePath } from "../base/cache-folder.ts";

/** The file is a checksum as uint32, and then V8's data. */
const CHECKSUM_BYTES = 4;
const WRITABLE_BY_OTHERS = 0o022;

export class CodeCache {
  readonly #path: string;
  readonly #buildSum: number;

  /** `build` is a hash of the code in `file`. V8 checks its own version and flags, but only the length of the code. */
  constructor(file: string, build: string) {
    // A new build replaces the file of the old one.
    this.#path = cachePath("itsy", "code", `${process.version}-${process.arch}-${crc32(file).toString(16)}`);
    this.#buildSum = crc32(build);
  }

  read(): Buffer | undefined {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(this.#path, "r");
      const { size, uid, mode } = fstatSync(descriptor);
      // It is code, so another user's is never run.
      if (process.geteuid && (uid !== process.geteuid() || mode & WRITABLE_BY_OTHERS)) return undefined;
      const bytes = Buffer.allocUnsafe(size);
      const data = bytes.subarray(CHECKSUM_BYTES, readSync(descriptor, bytes));
      return bytes.readUInt32LE() === crc32(data, this.#buildSum) ? data : undefined;
    } catch {
      return undefined;
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  /** `dataOf` is not called if there is nowhere to write. Other processes see all of the file or none. */
  write(dataOf: () => Buffer): void {
    const partial = `${this.#path}.${process.pid}.partial`;
    try {
      mkdirSync(dirname(this.#path), { recursive: true });
      writeFileSync(partial, "", { mode: 0o600, flag: "wx" });
      try {
        const data = dataOf();
        const checksum = Buffer.alloc(CHECKSUM_BYTES);
        checksum.writeUInt32LE(crc32(data, this.#buildSum));
        writeFileSync(partial, Buffer.concat([checksum, data]));
        renameSync(partial, this.#path);
      } finally {
        rmSync(partial, { force: true });
      }
    } catch {
      // The next search starts as slowly as this one.
    }
  }
}
