import { sumOf } from "../base/collections.ts";
import type { Address } from "../base/kernel.ts";
import type { Built } from "./blobs.ts";
import { putExtents, writeContent, writeLinkLayer } from "./build.ts";
import { copyRow, emptyColumns } from "./columns.ts";
import { kernel, runJob } from "./kernel.ts";
import type { FieldWeights } from "./postings/weights.ts";
import type { ContentHeader, LinkLayerHeader, Segment } from "./segment.ts";

export interface Merged {
  content: Built<ContentHeader>;
  linkLayer: Built<LinkLayerHeader> | null;
  /** For each input, the new number of each document, or -1 for one that was deleted. */
  docMaps: Int32Array[];
}

/**
 * Writes the live documents of `segments` as one segment. A stem may still name a word that only deleted documents had,
 * unless the merge `purges`, which is slower.
 */
export function mergeSegments(segments: readonly Segment[], worth: FieldWeights, { purges = false } = {}): Merged {
  const docCount = sumOf(segments, ({ content, deleted }) => content.header.docCount - deleted.count());
  const { content, docMaps } = runJob((job, { startMerge, addDocumentTable, mergeDocuments, startMergedTerms }) => {
    job.inputs = segments.map((segment) => segment.content.read);
    startMerge();
    const maps = segments.map((segment) => {
      const { header } = segment.content;
      const live = Int32Array.from({ length: header.docCount }, (_, doc) => (segment.deleted.has(doc) ? -1 : 0));
      const map = addInput(segment, header.dictionary, live);
      addDocumentTable(header.documents);
      return map;
    });
    const documents = mergeDocuments();
    const docMaps = maps.map((map) => kernel.intsIn(map).slice());
    const columns = emptyColumns(docCount);
    for (const [i, docMap] of docMaps.entries())
      for (const [old, doc] of docMap.entries()) if (doc >= 0) copyRow(segments[i].content.columns, old, columns, doc);
    const languages = segments.flatMap((segment) => segment.content.header.languages);
    const parts = { columns, documents, languages, worth };
    return { content: writeContent(job.blobs, parts, () => startMergedTerms(true, purges)), docMaps };
  });
  return { content, linkLayer: mergeLinkLayers(segments, docMaps, docCount, purges), docMaps };
}

function mergeLinkLayers(
  segments: readonly Segment[],
  docMaps: readonly Int32Array[],
  docCount: number,
  purges: boolean,
): Merged["linkLayer"] {
  if (segments.every(({ linkLayer }) => !linkLayer)) return null;
  return runJob((job, { startMerge, startMergedTerms }) => {
    const popularity = new Uint8Array(docCount);
    startMerge();
    for (const [i, segment] of segments.entries()) {
      if (!segment.linkLayer) continue;
      job.inputs.push(segment.linkLayer.read);
      addInput(segment, segment.linkLayer.header.dictionary, docMaps[i]);
      for (const [old, value] of segment.linkLayer.popularity.entries())
        if (docMaps[i][old] >= 0) popularity[docMaps[i][old]] = value;
    }
    return writeLinkLayer(job.blobs, popularity, () => startMergedTerms(false, purges));
  });
}

/** Returns the kernel's copy of `docMap`. */
function addInput({ content, deleted }: Segment, dictionary: number, docMap: Int32Array): Address {
  const map = kernel.putBytes(docMap);
  const isAllEnglish = content.header.languages.every((language) => language === "en");
  kernel.exports.addInput(dictionary, map, putExtents(content.columns.extents), isAllEnglish, deleted.count() > 0);
  return map;
}
