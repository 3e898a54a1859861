import type { Address } from "../base/kernel.ts";
import type { Built } from "./blobs.ts";
import { type Columns, emptyColumns, measureFields, writeColumns } from "./columns.ts";
import { FIELD_COUNT } from "./field-format.ts";
import { LENGTHS, lengthCode } from "./fields.ts";
import { kernel, runJob, writeDictionary } from "./kernel.ts";
import { addDocument, type IndexDocument } from "./layout.ts";
import { Bm25fFieldWeigher, BY_COUNT, type FieldWeights, weightingOf } from "./postings/weights.ts";
import type { ContentHeader, LinkLayerHeader } from "./segment.ts";

/** Inverts documents with distinct keys, which must come in the order of those. */
export function buildContent(documents: readonly IndexDocument[], worth: FieldWeights): Built<ContentHeader> {
  return runJob((job, { startReading, addDocumentRow, finishDocuments, startInvertedTerms }) => {
    const columns = emptyColumns(documents.length);
    startReading(false);
    for (const [doc, document] of documents.entries()) {
      job.language = document.language;
      const { outline, quality, lengths, extent } = addDocument(doc, document);
      addDocumentRow(kernel.putText(document.key), outline);
      columns.ids[doc] = document.id;
      columns.dates[doc] = document.date ?? Number.NaN;
      columns.qualities[doc] = Math.round(quality * 255);
      columns.lengths.set(lengths.map(lengthCode), doc * FIELD_COUNT);
      columns.extents[doc] = lengthCode(extent);
    }
    const languages = documents.map(({ language }) => language);
    return writeContent(job.blobs, { columns, documents: finishDocuments(), languages, worth }, () =>
      startInvertedTerms(documents.length, putExtents(columns.extents)),
    );
  });
}

/** The kernel takes extents as lengths, and not as their codes. */
export function putExtents(codes: Uint8Array): Address {
  return kernel.putBytes(Int32Array.from(codes, (code) => LENGTHS[code]));
}

/** Finishes a segment whose table of documents is written. `startTerms` tells the kernel where its terms come from. */
export function writeContent(
  blobs: Uint8Array[],
  parts: { columns: Columns; documents: number; languages: Iterable<string>; worth: FieldWeights },
  startTerms: () => void,
): Built<ContentHeader> {
  const { columns, documents, languages, worth } = parts;
  const docCount = columns.ids.length;
  const measures = measureFields(columns);
  const weighting = weightingOf(worth, measures.fieldTotals, docCount);
  const header = {
    docCount,
    ...measures,
    weighting,
    languages: [...new Set(languages)].sort(),
    dictionary: writeDictionary(new Bm25fFieldWeigher(columns.lengths, weighting), startTerms),
    documents,
    columns: writeColumns(blobs, columns),
  };
  return { header, blobs };
}

export interface DocumentLinkLayer {
  /** The language of its stemmer, which must be loaded. */
  language: string;
  /** From 0 to 1. */
  popularity: number;
  /** The texts of the links to it, each with a small whole weight. */
  anchors: [text: string, weight: number][];
}

/** `documents` has one entry for each document of the segment, in its order. */
export function buildLinkLayer(documents: readonly DocumentLinkLayer[]): Built<LinkLayerHeader> {
  return runJob((job, { startReading, startDocument, addAnchorText, startInvertedTerms }) => {
    startReading(false);
    for (const [doc, { language, anchors }] of documents.entries()) {
      job.language = language;
      startDocument(doc, kernel.putText(language));
      for (const [text, weight] of anchors) addAnchorText(kernel.putText(text), weight);
    }
    const popularity = Uint8Array.from(documents, (document) => Math.round(document.popularity * 255));
    return writeLinkLayer(job.blobs, popularity, () => startInvertedTerms(documents.length, 0));
  });
}

export function writeLinkLayer(
  blobs: Uint8Array[],
  popularity: Uint8Array,
  startTerms: () => void,
): Built<LinkLayerHeader> {
  const popularityBlob = blobs.push(popularity) - 1;
  // Anchor text is not normalised by length.
  const weigher = new Bm25fFieldWeigher(new Uint8Array(popularity.length * FIELD_COUNT), BY_COUNT);
  return { header: { dictionary: writeDictionary(weigher, startTerms), popularity: popularityBlob }, blobs };
}
