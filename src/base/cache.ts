import { LRUCache } from "lru-cache";

/** The limit is given as a size, because with `max` the library allocates room for every entry at once. */
export function lruCache<Key extends {}, Value extends {}>(maxEntries: number): LRUCache<Key, Value> {
  return new LRUCache({ maxSize: maxEntries, sizeCalculation: () => 1 });
}
