import type { BlobReader } from "../../index/blobs.ts";

/** What a blob costs besides its bytes. */
const OVERHEAD_BYTES = 300;

interface Entry {
  blob: Uint8Array;
  number: number;
  owner: Map<number, Entry>;
  wasUsed: boolean;
}

/** Keeps the blobs of all parts within one budget. One that was used since its last turn gets a second chance. */
export class BlobCache {
  readonly #maxBytes: number;
  /** The oldest first. */
  readonly #entries = new Set<Entry>();
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  reader(load: BlobReader): BlobReader {
    const owner = new Map<number, Entry>();
    return (number) => {
      const known = owner.get(number);
      if (known === undefined) return this.#add({ blob: load(number), number, owner, wasUsed: false });
      known.wasUsed = true;
      return known.blob;
    };
  }

  #add(added: Entry): Uint8Array {
    this.#bytes += added.blob.length + OVERHEAD_BYTES;
    if (this.#bytes > this.#maxBytes) this.#evict();
    this.#entries.add(added);
    added.owner.set(added.number, added);
    return added.blob;
  }

  /** It frees a sixteenth at a time, as a set is slow to find its first entry after many deletions. */
  #evict(): void {
    for (const entry of this.#entries) {
      if (this.#bytes <= (this.#maxBytes * 15) / 16) return;
      this.#entries.delete(entry);
      if (entry.wasUsed) {
        entry.wasUsed = false;
        this.#entries.add(entry);
      } else {
        entry.owner.delete(entry.number);
        this.#bytes -= entry.blob.length + OVERHEAD_BYTES;
      }
    }
  }
}
