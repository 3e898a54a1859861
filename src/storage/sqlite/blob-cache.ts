import { LRUCache } from "lru-cache";
import type { BlobReader } from "../../index/blobs.ts";

/** What a blob costs besides its bytes. */
const OVERHEAD_BYTES = 300;

/** Keeps the blobs of all its readers within one budget. */
export class BlobCache {
  readonly #blobs: LRUCache<string, Uint8Array>;
  #readers = 0;

  constructor(maxBytes: number) {
    this.#blobs = new LRUCache({ maxSize: maxBytes, sizeCalculation: (blob) => blob.length + OVERHEAD_BYTES });
  }

  reader(load: BlobReader): BlobReader {
    const reader = this.#readers++;
    return (number) => {
      const key = `${reader}:${number}`;
      let blob = this.#blobs.get(key);
      if (blob === undefined) {
        blob = load(number);
        this.#blobs.set(key, blob);
      }
      return blob;
    };
  }
}
