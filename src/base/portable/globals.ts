// What the search code uses of Node, or of browsers newer than the dialog needs. The build puts these in their place.
import { stringOf } from "../bytes.ts";

/** As much of Node's `Buffer` as a `Kernel` needs to pass UTF-16 text. */
export class Buffer extends Uint8Array {
  static alloc(size: number): Buffer {
    return new Buffer(size);
  }

  static override from(buffer: unknown): Buffer {
    return new Buffer(buffer as ArrayBuffer);
  }

  override toString(_encoding?: "utf16le", start = 0, end = this.length): string {
    const units = Array.from(new Uint16Array(this.buffer, start, (end - start) / 2));
    return stringOf(units, units.length);
  }

  write(text: string, start: number): void {
    const units = new Uint16Array(this.buffer, start, text.length);
    for (let i = 0; i < text.length; i++) units[i] = text.charCodeAt(i);
  }
}

/** `URL.parse`. */
export function parseUrl(url: string, base?: string): URL | null {
  try {
    return new URL(url, base);
  } catch {
    return null;
  }
}
