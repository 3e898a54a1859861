import { sumOf } from "../base/collections.ts";
import type { Built } from "./blobs.ts";
import { writeContent, writeLinkLayer } from "./build.ts";
import { copyRow, emptyColumns } from "./columns.ts";
import type { FieldWeights } from "./postings/weights.ts";
import type { ContentHeader, LinkLayerHeader, Segment } from "./segment.ts";
import { forEachKey } from "./table/reader.ts";
import { SortedTableWriter } from "./table/writer.ts";
import { mergeTerms, type TermInput } from "./terms/merge.ts";
import type { TermDictionary } from "./terms/reader.ts";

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
  const docMaps = segments.map(({ content }) => new Int32Array(content.header.docCount).fill(-1));
  const blobs: Uint8Array[] = [];
  const columns = emptyColumns(docCount);
  const documents = new SortedTableWriter(blobs);
  let doc = 0;
  const tables = segments.map(({ content }) => content.documents);
  forEachKey(tables, (key, rows) => {
    for (const { input, cursor } of rows) {
      if (segments[input].deleted.has(cursor.row)) continue;
      documents.add(key, cursor.valueBytes());
      copyRow(segments[input].content.columns, cursor.row, columns, doc);
      docMaps[input][cursor.row] = doc++;
    }
  });
  const languages = segments.flatMap(({ content }) => content.header.languages);
  const inputs = segments.map((segment, i) => termInput(segment, segment.content.dictionary, docMaps[i], purges));
  return {
    content: writeContent(blobs, { columns, documents, languages, worth }, (terms) => mergeTerms(terms, inputs, true)),
    linkLayer: mergeLinkLayers(segments, docMaps, docCount, purges),
    docMaps,
  };
}

function mergeLinkLayers(
  segments: readonly Segment[],
  docMaps: Int32Array[],
  docCount: number,
  purges: boolean,
): Merged["linkLayer"] {
  const popularity = new Uint8Array(docCount);
  const inputs: TermInput[] = [];
  for (const [i, segment] of segments.entries()) {
    if (!segment.linkLayer) continue;
    inputs.push(termInput(segment, segment.linkLayer.dictionary, docMaps[i], purges));
    for (const [old, value] of segment.linkLayer.popularity.entries())
      if (docMaps[i][old] >= 0) popularity[docMaps[i][old]] = value;
  }
  return inputs.length > 0 ? writeLinkLayer(popularity, (terms) => mergeTerms(terms, inputs, false)) : null;
}

function termInput(
  { content, deleted }: Segment,
  dictionary: TermDictionary,
  docMap: Int32Array,
  purges: boolean,
): TermInput {
  const isAllEnglish = content.header.languages.every((language) => language === "en");
  return { dictionary, docMap, isAllEnglish, hasDeletions: deleted.count() > 0, purges };
}
