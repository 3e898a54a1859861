import { LRUCache } from "lru-cache";
import type { BlobReader } from "../../index/blobs.ts";

/** What a blob costs besides its bytes. */
const OVERHEAD_BYTES = 300;

/** Returns a function that puts a cache in front of a reader. The blobs of all those readers share one budget. */
export function blobCache(maxBytes: number): (load: BlobReader) => BlobReader {
  const sizeCalculation = (blob: Uint8Array): number => blob.length + OVERHEAD_BYTES;
  const blobs = new LRUCache<string, Uint8Array>({ maxSize: maxBytes, sizeCalculation });
  let readers = 0;
  return (load) => {
    const reader = readers++;
    return (number) => {
      const key = `${reader}:${number}`;
      let blob = blobs.get(key);
      if (blob === undefined) {
        blob = load(number);
        blobs.set(key, blob);
      }
      return blob;
    };
  };
}
