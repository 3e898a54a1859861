// The functions that the embedded index runs in threads.

import { existsSync } from "node:fs";
import { loadStemmers } from "../analysis/stem.ts";
import type { Built } from "../index/blobs.ts";
import { buildLinkLayer, type DocumentLinkLayer } from "../index/build.ts";
import { type Merged, mergeSegments } from "../index/merge.ts";
import type { LinkLayerHeader } from "../index/segment.ts";
import { TUNING } from "../search/tuning.ts";
import { SqliteStore } from "../storage/sqlite/store.ts";

export { contentOf } from "./index-document.ts";

export async function linkLayerOf(documents: DocumentLinkLayer[]): Promise<Built<LinkLayerHeader>> {
  await loadStemmers(new Set(documents.map(({ language }) => language)));
  return buildLinkLayer(documents);
}

/** Reads the segments through a connection of its own. Null if one of them has gone, or the file has. */
export async function merge(job: {
  path: string;
  ids: number[];
}): Promise<{ merged: Merged; linkLayerIds: (number | null)[] } | null> {
  if (!existsSync(job.path)) return null;
  const store = new SqliteStore(job.path);
  try {
    return store.segments.read(() => {
      const inputs = job.ids.flatMap((id) => store.segments.list().find((segment) => segment.id === id) ?? []);
      if (inputs.length < job.ids.length) return null;
      return { merged: mergeSegments(inputs, TUNING), linkLayerIds: inputs.map(({ linkLayerId }) => linkLayerId) };
    });
  } finally {
    await store.close();
  }
}
