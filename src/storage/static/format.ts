/**
 * A static bundle is one segment and its pages' text, cut into small files. All are compressed by gzip. Those in
 * `DATA_FOLDER` are named by their hash, and only the manifest knows their names.
 *
 *     manifest   (length, part)*, in the order of `MANIFEST_PARTS`, and then the columns
 *     terms      row*   `READ_AHEAD` bytes
 *     row        key   document frequency   count of forms, form*   length, postings   length, positions
 *     positions  those of one word   `READ_AHEAD` bytes
 *     outlines   (URL   length, outline)*
 *     URLs       URL*
 *     texts      JSON of a list of `TextPiece`
 *
 * Postings, positions and outlines are as a segment has them, but a page's checkpoints are with its text.
 * A long list of positions is not in its word's row, and has a file of its own.
 * Each string shares its start with the one before.
 */
import type { Image } from "../../document/document.ts";
import type { ColumnBlobs } from "../../index/columns.ts";
import type { SegmentContent } from "../../index/segment.ts";
import { isStemTerm, keywordTerm, languageIn, stemIn } from "../../index/terms/format.ts";
import type { PageText } from "../../search/catalog.ts";
import type { SearchOptions, SearchSettings } from "../../search/types.ts";
import type { PackedBlock } from "./text-blocks.ts";

export const MANIFEST_FILE = "index.bin";
export const SCRIPT_FILE = "search.js";
export const DATA_FOLDER = "data";
export const DATA_EXTENSION = ".bin";

/** Every release must keep `script` first. It is a hash of the `SCRIPT_FILE` that can read the rest. */
export const MANIFEST_PARTS = [
  "script",
  "json",
  "termFiles",
  "outlineFiles",
  "textFiles",
  "outlinePlaces",
  "commonKeywords",
  "popularity",
  "memberships",
] as const;

export interface PositionsFile {
  name: string;
  /** Unpacked. */
  size: number;
}

export type BundleSettings = SearchSettings & Pick<SearchOptions, "limit" | "match" | "preferLanguage">;

/** Stands for the top of a site whose links are relative to its bundle. The host has no word that a search could find. */
export const RELATIVE_ROOT = "http://_/";

export interface Manifest {
  header: SegmentContent["header"];
  columns: ColumnBlobs;
  positions: [word: string, PositionsFile][];
  urls: string;
  sources: { name: string; seed: string }[];
  /** Each set of sources that holds some page. The part `memberships` has an index into this for each document. */
  sourceSets: string[][];
  settings: BundleSettings;
  /** Where `RELATIVE_ROOT` is, relative to the bundle's own URL. */
  root?: string;
}

/** A stem's and a link text's rows follow that of the word that is spelt alike, so that one file has them all. */
const STEM_MARK = "\u0001";
const ANCHOR_MARK = "\u0003";

export function rowKeyOf(term: string, isInAnchors = false): string {
  const key = isStemTerm(term) ? stemIn(term) + STEM_MARK + languageIn(term) : term;
  return isInAnchors ? key + ANCHOR_MARK : key;
}

/** The word or keyword that a row's key starts with. */
export function spellingOf(key: string): string {
  return key.split(STEM_MARK, 1)[0].split(ANCHOR_MARK, 1)[0];
}

const COMMON_KEYWORDS = ["site", "type", "language", "home"].map((name) => keywordTerm(name, ""));

/** Whether every search may ask for it, so that its row is in the manifest. */
export function isCommonKeyword(key: string): boolean {
  return key === keywordTerm("variant", "") || COMMON_KEYWORDS.some((start) => key.startsWith(start));
}

// Spelling and completion look at thousands of words. Two lists have those without their postings: one by their starts,
// and one by their last letters, for a typo in the first.
export const ENDING_LENGTH = 2;

export function listedByStart(word: string): string {
  return keywordTerm("word", word);
}

export function listedByEnding(ending: string, word = ""): string {
  return keywordTerm("ending", ending + word);
}

/** A page, or some successive blocks of a long one. Only its first piece has `page`. */
export interface TextPiece {
  page?: { head: PageText["head"]; images: Image[]; checkpoints: number[]; blockCount: number };
  /** The index in its page of its first block. */
  first: number;
  blocks: PackedBlock[];
}
