// Writes a segment's terms as a bundle's files. storage/static/format.ts has the format.
import { ByteWriter } from "../../base/bytes.ts";
import { compareText, entryOf, sumOf } from "../../base/collections.ts";
import type { Span } from "../../index/blobs.ts";
import { PostingsCursor } from "../../index/postings/cursor.ts";
import { SKIP_BOUND, SKIP_BYTES } from "../../index/postings/format.ts";
import type { Segment } from "../../index/segment.ts";
import { READ_AHEAD } from "../../index/table/format.ts";
import { hasPositions, stemTerm } from "../../index/terms/format.ts";
import type { TermDictionary, TermEntry } from "../../index/terms/reader.ts";
import { FIRST_WORD, USUAL_LANGUAGE } from "../../index/terms/row-format.ts";
import { isKeyword, WORD_LISTS } from "../../search/page-facts.ts";
import {
  ENDING_LENGTH,
  type FileList,
  isCommonKeyword,
  listedByEnding,
  listedByStart,
  rowKeyOf,
  spellingOf,
} from "../../storage/static/format.ts";
import type { BundleFolder } from "./folder.ts";
import { fileSizeFor, partition } from "./partition.ts";

const FILE_BYTES = 8000;
const MOST_FILES = 1100;
/** What a row takes besides its postings and positions. */
const ROW_BYTES = 10;
/** Above any weighted frequency. A block's true bound follows the average lengths, and so would change with any edit. */
const LOOSE_BOUND = 2 ** 24;
const NOTHING = new Uint8Array();

interface TermRow {
  key: string;
  docFrequency: number;
  forms?: readonly string[];
  postings?: Uint8Array;
  /** Those of a term that has several blocks. The others' follow their postings. */
  positions?: Uint8Array;
}

export async function writeTerms(
  { content, linkLayer }: Segment,
  folder: BundleFolder,
): Promise<{ terms: FileList<string>; commonKeywords: Uint8Array }> {
  const rows = [...rowsOf(content.dictionary, false), ...(linkLayer ? rowsOf(linkLayer.dictionary, true) : [])];
  rows.sort((a, b) => compareText(a.key, b.key));
  const total = sumOf(rows, (row) => sizeOf(row, Number.POSITIVE_INFINITY));
  const fileSize = fileSizeFor(total, FILE_BYTES, MOST_FILES);
  const bySpelling = new Map<string, TermRow[]>();
  for (const row of rows) if (!isCommonKeyword(row.key)) entryOf(bySpelling, spellingOf(row.key), () => []).push(row);
  const spellings = Array.from(bySpelling, ([identity, own]) => ({
    identity,
    rows: own,
    size: sumOf(own, (row) => sizeOf(row, fileSize)),
  }));

  const terms: FileList<string> = { firstKeys: [], names: [] };
  let last = "";
  for (const group of partition(spellings, fileSize)) {
    const own = group.flatMap((spelling) => spelling.rows);
    terms.firstKeys.push(shortestAbove(last, group[0].identity));
    terms.names.push(await folder.addData(await encode(own, fileSize, folder)));
    last = own[own.length - 1].key;
  }
  const common = rows.filter(({ key }) => isCommonKeyword(key));
  return { terms, commonKeywords: await encode(common, fileSize, folder) };
}

function sizeOf({ postings = NOTHING, positions = NOTHING }: TermRow, fileSize: number): number {
  return ROW_BYTES + postings.length + (positions.length > fileSize ? 0 : positions.length);
}

/** The shortest start of `key` that sorts after `before`. */
function shortestAbove(before: string, key: string): string {
  let length = 1;
  while (length < key.length && key.slice(0, length) <= before) length++;
  return key.slice(0, length);
}

async function encode(rows: readonly TermRow[], fileSize: number, folder: BundleFolder): Promise<Uint8Array> {
  const out = new ByteWriter();
  for (const [i, { key, docFrequency, forms = [], postings = NOTHING, positions = NOTHING }] of rows.entries()) {
    out.string(key, rows[i - 1]?.key);
    out.varint(docFrequency);
    out.varint(forms.length);
    for (const form of forms) out.string(form, key);
    out.varint(postings.length);
    out.bytes(postings);
    if (positions.length > fileSize) {
      const file = Buffer.concat([positions], positions.length + READ_AHEAD);
      out.varint(2 * file.length + 1);
      out.string(await folder.addData(file));
    } else {
      out.varint(2 * positions.length);
      out.bytes(positions);
    }
  }
  out.bytes(new Uint8Array(READ_AHEAD));
  return out.view();
}

function* rowsOf(dictionary: TermDictionary, isInAnchors: boolean): Generator<TermRow> {
  for (const cursor = dictionary.table.cursor(); cursor.next(); ) {
    const { key } = cursor;
    const { word, isOwnStem, stems } = dictionary.rowAt(cursor, key);
    const ownStem = isOwnStem ? [{ language: USUAL_LANGUAGE, forms: [key], entry: undefined }] : [];
    for (const { language, forms, entry } of [...ownStem, ...stems]) {
      const row = {
        key: rowKeyOf(stemTerm(language, key), isInAnchors),
        docFrequency: entry?.docFrequency ?? 0,
        forms,
      };
      yield entry ? { ...row, ...bytesOf(entry, false) } : row;
    }
    if (!word) continue;
    const { docFrequency } = word;
    const row = { key: rowKeyOf(key, isInAnchors), docFrequency };
    const isOnlyCounted = WORD_LISTS.some((list) => isKeyword(key, list));
    yield isOnlyCounted ? row : { ...row, ...bytesOf(word, !isInAnchors && hasPositions(key)) };
    if (isInAnchors || key < FIRST_WORD) continue;
    yield { key: listedByStart(key), docFrequency };
    // Spelling never corrects to a compound such as `std::string`.
    if (key.length >= ENDING_LENGTH && !/[.:]/.test(key))
      yield { key: listedByEnding(key.slice(-ENDING_LENGTH), key), docFrequency };
  }
}

function bytesOf(entry: TermEntry, withPositions: boolean): Pick<TermRow, "postings" | "positions"> {
  const list = entry.list();
  const cursor = new PostingsCursor().open(list);
  for (let i = 0; i < list.docFrequency; i++) cursor.next();
  if (list.blockCount === 1)
    return { postings: upTo(entry.postings(), withPositions ? cursor.endOfPositions() : list.positions().offset) };
  const postings = list.skipsAndBlocks().slice();
  const skips = new DataView(postings.buffer);
  for (let block = 0; block < list.blockCount; block++)
    skips.setFloat32(block * SKIP_BYTES + SKIP_BOUND, LOOSE_BOUND, true);
  return { postings, positions: withPositions ? upTo(list.positions(), cursor.endOfPositions()) : undefined };
}

function upTo({ bytes, offset }: Span, end: number): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset + offset, end - offset);
}
