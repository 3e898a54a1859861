// The work that runs in worker threads. Each task imports what it needs, so a thread loads only its own kind of code.

import { existsSync } from "node:fs";
import type { DocumentsJob } from "../cluster/opensearch/documents.ts";
import type { DigestRequest, DigestResult } from "../extract/digest.ts";
import type { Document } from "../extract/document.ts";
import type { PackedDocument } from "../extract/packed-document.ts";
import type { Built } from "../index/blobs.ts";
import type { DocumentReputation } from "../index/build-reputation.ts";
import type { Merged } from "../index/merge.ts";
import type { ContentHeader, ReputationHeader } from "../index/segment.ts";
import { TUNING } from "../search/tuning.ts";
import type { StoredPage } from "../store/pages.ts";

let digestModule: Promise<typeof import("../extract/digest.ts")> | undefined;

export async function digest(request: DigestRequest): Promise<DigestResult> {
  digestModule ??= import("../extract/digest.ts");
  return (await digestModule).digest(request);
}

export async function packDocuments(job: { documents: Document[]; language: string }): Promise<PackedDocument[]> {
  const { packDocument } = await import("../extract/packed-document.ts");
  const packed: PackedDocument[] = [];
  for (const document of job.documents) packed.push(await packDocument(document, job.language));
  return packed;
}

export async function indexPages(pages: StoredPage[]): Promise<Built<ContentHeader>> {
  return (await import("../indexing/index-document.ts")).contentOf(pages);
}

export async function indexReputation(documents: DocumentReputation[]): Promise<Built<ReputationHeader>> {
  const { loadStemmers } = await import("../text/stem.ts");
  const { buildReputation } = await import("../index/build-reputation.ts");
  await loadStemmers(new Set(documents.map(({ language }) => language)));
  return buildReputation(documents);
}

export async function bulkDocuments(job: DocumentsJob): Promise<string[]> {
  return (await import("../cluster/opensearch/documents.ts")).documentsOf(job);
}

export async function averageLengths(pages: StoredPage[]): Promise<number[]> {
  return (await import("../cluster/opensearch/documents.ts")).averageLengthsOf(pages);
}

/** Reads the segments through a connection of its own. Null if one of them has gone, or the file has. */
export async function merge(job: {
  path: string;
  ids: number[];
}): Promise<{ merged: Merged; reputationIds: (number | null)[] } | null> {
  const { SqliteStore } = await import("../store/sqlite/store.ts");
  const { mergeSegments } = await import("../index/merge.ts");
  if (!existsSync(job.path)) return null;
  const store = new SqliteStore(job.path);
  try {
    return store.segments.read(() => {
      const inputs = job.ids.flatMap((id) => store.segments.list().find((segment) => segment.id === id) ?? []);
      if (inputs.length < job.ids.length) return null;
      return { merged: mergeSegments(inputs, TUNING), reputationIds: inputs.map(({ reputationId }) => reputationId) };
    });
  } finally {
    await store.close();
  }
}
