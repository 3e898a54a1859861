import type { BlobReader } from "../../index/blobs.ts";

/** What a blob costs besides its bytes. */
const OVERHEAD_BYTES = 300;

interface CachedBlob {
  bytes: Uint8Array;
  /** Whether it has been asked for since it was loaded, or since it was last spared. */
  isUsed: boolean;
  number: number;
  /** Its reader's blobs, by their numbers. */
  owner: Map<number, CachedBlob>;
}

/**
 * Returns a function that puts a cache in front of a reader. The blobs of all those readers share one budget. The oldest
 * goes first, unless it has been used and gets a second chance, so a hit costs one lookup and moves nothing.
 */
export function blobCache(maxBytes: number): (load: BlobReader) => BlobReader {
  const oldestFirst = new Set<CachedBlob>();
  let freeBytes = maxBytes;
  const makeRoom = (): void => {
    for (const blob of oldestFirst) {
      if (freeBytes >= 0) return;
      oldestFirst.delete(blob);
      if (blob.isUsed) {
        blob.isUsed = false;
        oldestFirst.add(blob);
      } else {
        blob.owner.delete(blob.number);
        freeBytes += blob.bytes.length + OVERHEAD_BYTES;
      }
    }
  };
  return (load) => {
    const owner = new Map<number, CachedBlob>();
    return (number) => {
      const known = owner.get(number);
      if (known) {
        known.isUsed = true;
        return known.bytes;
      }
      const blob = { bytes: load(number), isUsed: false, number, owner };
      if (blob.bytes.length + OVERHEAD_BYTES > maxBytes) return blob.bytes;
      freeBytes -= blob.bytes.length + OVERHEAD_BYTES;
      if (freeBytes < 0) makeRoom();
      owner.set(number, blob);
      oldestFirst.add(blob);
      return blob.bytes;
    };
  };
}
