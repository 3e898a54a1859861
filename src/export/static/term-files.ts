// Writes a segment's terms as a bundle's files. storage/static/format.ts has the format.
import { ByteWriter } from "../../base/bytes.ts";
import { compareText, entryOf, sumOf } from "../../base/collections.ts";
import type { Segment } from "../../index/segment.ts";
import { READ_AHEAD } from "../../index/table/format.ts";
import type { FileList } from "../../storage/static/file-list.ts";
import { isCommonKeyword, type Manifest, spellingOf } from "../../storage/static/format.ts";
import type { BundleFolder } from "./folder.ts";
import { fileSizeFor, partition } from "./partition.ts";
import { rowsOf, type TermRecord } from "./segment-terms.ts";

/** Smaller files would make a search cheaper, but words that are added to a page would change more of them. */
const TERMS = { fileBytes: 5000, mostFiles: 850 };
/** What a row takes besides its postings and positions, once it is compressed. */
const ROW_BYTES = 5;
const NOTHING = new Uint8Array();

export async function writeTerms(
  { content, linkLayer }: Segment,
  folder: BundleFolder,
): Promise<Pick<Manifest, "positions"> & { terms: FileList<string>; commonKeywords: Uint8Array }> {
  const all = [...rowsOf(content.dictionary, false), ...(linkLayer ? rowsOf(linkLayer.dictionary, true) : [])];
  all.sort((a, b) => compareText(a.key, b.key));
  const fileSize = fileSizeFor(sumOf(all, sizeOf), TERMS.fileBytes, TERMS.mostFiles);
  // A long list of positions would burden the words beside it, and a search can often do without it.
  const hasOwnFile = ({ positions = NOTHING }: TermRecord): boolean => positions.length > fileSize;
  const rows = all.map((row) => (hasOwnFile(row) ? { ...row, positions: undefined } : row));
  return {
    commonKeywords: encode(rows.filter(({ key }) => isCommonKeyword(key))),
    terms: await writeRows(
      rows.filter(({ key }) => !isCommonKeyword(key)),
      fileSize,
      folder,
    ),
    positions: await writePositions(all.filter(hasOwnFile), folder),
  };
}

async function writeRows(
  rows: readonly TermRecord[],
  fileSize: number,
  folder: BundleFolder,
): Promise<FileList<string>> {
  const bySpelling = new Map<string, TermRecord[]>();
  for (const row of rows) entryOf(bySpelling, spellingOf(row.key), () => []).push(row);
  const spellings = Array.from(bySpelling, ([identity, own]) => ({ identity, rows: own, size: sumOf(own, sizeOf) }));
  const files: FileList<string> = { firstKeys: [], names: [] };
  let last = "";
  for (const group of partition(spellings, fileSize)) {
    const own = group.flatMap((spelling) => spelling.rows);
    files.firstKeys.push(shortestAbove(last, group[0].identity));
    files.names.push(await folder.addData(encode(own)));
    last = own[own.length - 1].key;
  }
  return files;
}

async function writePositions(rows: readonly TermRecord[], folder: BundleFolder): Promise<Manifest["positions"]> {
  const files: Manifest["positions"] = [];
  for (const { key, positions = NOTHING } of rows) {
    const file = Buffer.concat([positions], positions.length + READ_AHEAD);
    files.push([key, { name: await folder.addData(file), size: file.length }]);
  }
  return files;
}

function sizeOf({ postings = NOTHING, positions = NOTHING }: TermRecord): number {
  return ROW_BYTES + postings.length + positions.length;
}

/** The shortest start of `key` that sorts after `before`. */
function shortestAbove(before: string, key: string): string {
  let length = 1;
  while (length < key.length && key.slice(0, length) <= before) length++;
  return key.slice(0, length);
}

function encode(rows: readonly TermRecord[]): Uint8Array {
  const out = new ByteWriter();
  for (const [i, { key, docFrequency, forms = [], postings, positions }] of rows.entries()) {
    out.string(key, rows[i - 1]?.key);
    out.varint(docFrequency);
    out.varint(forms.length);
    for (const form of forms) out.string(form, key);
    out.run(postings ?? NOTHING);
    out.run(positions ?? NOTHING);
  }
  out.bytes(new Uint8Array(READ_AHEAD));
  return out.view();
}
