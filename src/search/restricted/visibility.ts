// Which pages exist for one visitor. The arrays are in shared memory, so a request takes them to a thread at no cost.
import { hashText } from "../../base/hash.ts";

/** Every link between pages, by the terms of its text. An index knows what links call a page, but not whose links. */
export interface LinkTextIndex {
  /** The terms whose hash is `b` modulo the count of buckets are those from `buckets[b]` up to `buckets[b + 1]`. */
  buckets: Int32Array;
  /** For each of those, its hash and the number of a text that has it. */
  hashes: Int32Array;
  texts: Int32Array;
  /** The links with text `t` are those from `starts[t]` up to `starts[t + 1]`. */
  starts: Int32Array;
  /** For each link, the ids of the pages at its ends. */
  origins: Int32Array;
  targets: Int32Array;
}

export interface Visibility {
  /** Within one process, the same for two only if they are alike. */
  key: string;
  /** A bit for each page's id. */
  pages: Int32Array;
  linkTexts: LinkTextIndex;
}

export function hasPage(pages: Int32Array, id: number): boolean {
  return id >> 5 < pages.length && (pages[id >> 5] & (1 << id)) !== 0;
}

export function termHash(term: string): number {
  return hashText(term) | 0;
}

/** The ids of the visitor's pages to which one of their pages links with this word or stem. */
export function pagesCalled({ pages, linkTexts }: Visibility, term: string): Set<number> {
  const { buckets, hashes, texts, starts, origins, targets } = linkTexts;
  const hash = termHash(term);
  const bucket = (hash >>> 0) % (buckets.length - 1);
  const called = new Set<number>();
  for (let entry = buckets[bucket]; entry < buckets[bucket + 1]; entry++) {
    if (hashes[entry] !== hash) continue;
    for (let link = starts[texts[entry]], last = -1; link < starts[texts[entry] + 1]; link++) {
      if (targets[link] === last || !hasPage(pages, targets[link]) || !hasPage(pages, origins[link])) continue;
      last = targets[link];
      called.add(last);
    }
  }
  return called;
}
