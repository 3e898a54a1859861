// A segment's terms, as the rows that a bundle has of them.
import type { Span } from "../../index/blobs.ts";
import { PostingsCursor } from "../../index/postings/cursor.ts";
import { SKIP_BOUND, SKIP_BYTES } from "../../index/postings/format.ts";
import { hasPositions, isKeyword, stemTerm } from "../../index/terms/format.ts";
import type { TermDictionary, TermEntry } from "../../index/terms/reader.ts";
import { FIRST_WORD, USUAL_LANGUAGE } from "../../index/terms/row-format.ts";
import { WORD_LISTS } from "../../search/page-facts.ts";
import { ENDING_LENGTH, listedByEnding, listedByStart, rowKeyOf } from "../../storage/static/format.ts";

/** Above any weighted frequency. A block's true bound follows the average lengths, and so would change with any edit. */
const LOOSE_BOUND = 2 ** 24;

export interface TermRecord {
  key: string;
  docFrequency: number;
  forms?: readonly string[];
  postings?: Uint8Array;
  positions?: Uint8Array;
}

export function* rowsOf(dictionary: TermDictionary, isInAnchors: boolean): Generator<TermRecord> {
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

function bytesOf(entry: TermEntry, withPositions: boolean): Pick<TermRecord, "postings" | "positions"> {
  const list = entry.list();
  const cursor = new PostingsCursor().open(list);
  for (let i = 0; i < list.docFrequency; i++) cursor.next();
  const positions = withPositions ? upTo(list.positions(), cursor.endOfPositions()) : undefined;
  if (list.blockCount === 1) return { postings: upTo(entry.postings(), list.positions().offset), positions };
  const postings = list.skipsAndBlocks().slice();
  const skips = new DataView(postings.buffer);
  for (let block = 0; block < list.blockCount; block++)
    skips.setFloat32(block * SKIP_BYTES + SKIP_BOUND, LOOSE_BOUND, true);
  return { postings, positions };
}

function upTo({ bytes, offset }: Span, end: number): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset + offset, end - offset);
}
