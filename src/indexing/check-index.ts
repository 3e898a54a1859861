import type { SegmentStore } from "../store/sqlite/segment-store.ts";

const CURE = 'mend it with "itsy reindex"';

/** Holds the index's blobs against their checksums, and its documents against the pages. */
export function checkIndex(store: SegmentStore): string[] {
  const badBlobs = store.countBadBlobs();
  if (badBlobs > 0) return [`${badBlobs} pieces of the index are missing or damaged; ${CURE}`];
  if (!store.isCurrent()) return [];

  const { indexed, pending } = store.expectedUrls();
  const unseen = new Set(indexed);
  const behind = new Set(pending);
  let strays = 0;
  for (const { content, deleted } of store.list()) {
    for (const rows = content.documents.cursor(); rows.next(); ) {
      if (!deleted.has(rows.row) && !unseen.delete(rows.key) && !behind.delete(rows.key)) strays++;
    }
  }
  return [
    ...(unseen.size > 0 ? [`${unseen.size} pages are missing from the index; ${CURE}`] : []),
    ...(strays > 0 ? [`the index has ${strays} entries too many; ${CURE}`] : []),
  ];
}
