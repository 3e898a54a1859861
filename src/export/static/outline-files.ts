// Writes the pages' URLs and outlines as a bundle's files. storage/static/format.ts has the format.
import { ByteWriter, packVarints } from "../../base/bytes.ts";
import { addTo, compareText, sumOf } from "../../base/collections.ts";
import type { Outline } from "../../index/outline.ts";
import type { DocumentRow } from "../../index/outline-cache.ts";
import { SKETCH_BYTES } from "../../index/outline-format.ts";
import { decodeTraits, encodeTraits, type PageTraits } from "../../search/page-facts.ts";
import { packPlaces } from "../../storage/static/documents.ts";
import { blockKey, type FileList } from "../../storage/static/file-list.ts";
import type { BundleFolder } from "./folder.ts";
import { fileSizeFor, partition } from "./partition.ts";

const OUTLINES = { fileBytes: 700, mostFiles: 350 };

export function writeUrls(documents: readonly DocumentRow[], folder: BundleFolder): Promise<string> {
  const out = new ByteWriter();
  for (const [doc, { key }] of documents.entries()) out.string(key, documents[doc - 1]?.key);
  return folder.addData(out.view());
}

/** A search reads the outlines of dozens of pages, so each has only what the rerank can use. */
export async function writeOutlines(
  documents: readonly DocumentRow[],
  folder: BundleFolder,
): Promise<{ files: FileList<number>; places: Uint8Array }> {
  const traits = documents.map(({ key, outline }) => decodeTraits(outline.payload(), key));
  const groups = documents.map(({ key }, doc) => groupsOf(key, traits[doc]));
  const groupSizes = new Map<string, number>();
  for (const group of groups.flat()) addTo(groupSizes, group);
  const rows = documents.map(({ key, outline }, doc) => {
    const mayHaveCopies = groups[doc].some((group) => groupSizes.get(group) !== 1);
    const record = shortRecordOf(key, outline, traits[doc], mayHaveCopies);
    return { identity: key, size: record.length, doc, record };
  });
  // A page's versions and translations match the same queries, so they share a file.
  rows.sort((a, b) => compareText(traits[a.doc].base, traits[b.doc].base));
  const places = new Array<number>(rows.length);
  for (const [place, { doc }] of rows.entries()) places[doc] = place;

  const total = sumOf(rows, ({ size }) => size);
  const files: FileList<number> = { firstKeys: [], names: [] };
  for (const group of partition(rows, fileSizeFor(total, OUTLINES.fileBytes, OUTLINES.mostFiles))) {
    const out = new ByteWriter();
    for (const [i, { identity: url, record }] of group.entries()) {
      out.string(url, group[i - 1]?.identity);
      out.run(record);
    }
    files.firstKeys.push(blockKey(places[group[0].doc]));
    files.names.push(await folder.addData(out.view()));
  }
  return { files, places: packPlaces(places) };
}

/** A `DuplicateCollapser` compares two pages only if they share one of these. */
function groupsOf(url: string, { titleHash, base, canonical }: PageTraits): string[] {
  return [`title ${titleHash}`, `base ${base}`, `canonical ${canonical || url}`];
}

/** It has just the first and the last checkpoint. What is never compared is zeros, which compress to nothing. */
function shortRecordOf(url: string, outline: Outline, traits: PageTraits, mayHaveCopies: boolean): Uint8Array {
  const out = new ByteWriter();
  out.bytes(mayHaveCopies ? outline.sketch : new Uint8Array(SKETCH_BYTES));
  out.run(encodeTraits(mayHaveCopies ? traits : { ...traits, titleHash: 0, subjectHash: 0 }, url));
  out.run(outline.labels);
  const { firstShown, lastCheckpoint } = outline;
  if (Number.isFinite(firstShown)) out.bytes(packVarints([firstShown, 0, 0, lastCheckpoint - firstShown, 0, 0]));
  return out.view();
}
