import { partitionPoint } from "../../base/collections.ts";
import { isWithinEdits } from "../../base/edit-distance.ts";
import { type Span, spanIn } from "../../index/blobs.ts";
import { PostingsCursor } from "../../index/postings/cursor.ts";
import { PostingList } from "../../index/postings/posting-list.ts";
import type { Dictionary, Term } from "../../index/terms/dictionary.ts";
import { FIRST_WORD } from "../../index/terms/row-format.ts";
import { type FileList, fileOf } from "./file-list.ts";
import type { FileLoader } from "./files.ts";
import {
  ENDING_LENGTH,
  isCommonKeyword,
  listedByEnding,
  listedByStart,
  type PositionsFile,
  rowKeyOf,
  spellingOf,
} from "./format.ts";
import { rowsIn, type TermRow } from "./term-rows.ts";

/** A prefix whose words lie in more files than this is vague. */
const MAX_PREFIX_FILES = 3;
/** While a visitor types, a vague prefix stands for only so many words. */
const VAGUE_COMPLETIONS = 6;
const LAST_UNIT = "\uffff";

const NO_ROW: TermRow = { key: "", docFrequency: 0, forms: [], file: new Uint8Array(), postings: 0, positions: 0 };

interface DictionarySetup {
  files: FileList<string>;
  positions: ReadonlyMap<string, PositionsFile>;
  commonKeywords: Uint8Array;
  extents: Uint8Array;
  loaders: Record<"terms" | "wordLists" | "positions", FileLoader>;
  /** The last word of a query that is being typed. */
  unfinishedWord: string | undefined;
}

/** A bundle's terms, for one round of a search. A term whose file is lacking reads as absent. */
export class BundleDictionary implements Dictionary {
  /** Whether a prefix has stood for only some of its words. */
  hasCutPrefix = false;
  readonly #setup: DictionarySetup;

  constructor(setup: DictionarySetup) {
    this.#setup = setup;
  }

  get(term: string, isInAnchors = false): Term | undefined {
    const row = this.#row(rowKeyOf(term, isInAnchors));
    const own = row?.docFrequency === 0 ? this.#row(rowKeyOf(row.forms[0], isInAnchors)) : row;
    return row && own && this.#termOf(term, own.docFrequency, row.forms, () => own);
  }

  startingWith(prefix: string): Term[] {
    const { files, loaders, unfinishedWord } = this.#setup;
    const isVague =
      prefix >= FIRST_WORD && fileOf(files, prefix + LAST_UNIT) - fileOf(files, prefix) >= MAX_PREFIX_FILES;
    if (!isVague)
      return this.#rowsFrom(prefix, loaders.terms)
        .filter(({ key }) => key === spellingOf(key))
        .map((row) => this.#termOf(row.key, row.docFrequency, [], () => row));
    let words = this.#listed(listedByStart(prefix), listedByStart(""));
    if (prefix === unfinishedWord && words.length > VAGUE_COMPLETIONS) {
      words = words.sort((a, b) => b[1] - a[1]).filter(([word], i) => i < VAGUE_COMPLETIONS || word === prefix);
      this.hasCutPrefix = true;
    }
    return words.map(([word, docFrequency]) => this.#termOf(word, docFrequency, [], () => this.#row(word) ?? NO_ROW));
  }

  commonWords(prefix: string, least: number): string[] {
    return this.startingWith(prefix).flatMap(({ term, docFrequency }) => (docFrequency >= least ? term : []));
  }

  /** Without a prefix, it misses only a word that has both another first letter and another ending. */
  nearWords(typed: string, edits: number, prefix: string): string[] {
    const byEnding = listedByEnding(typed.slice(-ENDING_LENGTH));
    // In a word of three letters, to swap the first two changes the ending too.
    const starts = prefix ? [prefix] : typed.length > ENDING_LENGTH + 1 ? [typed[0]] : [typed[0], typed[1] + typed[0]];
    const words = new Map([
      ...starts.flatMap((start) => this.#listed(listedByStart(start), listedByStart(""))),
      ...(prefix ? [] : this.#listed(byEnding, byEnding)),
    ]);
    return [...words.keys()].filter((word) => isWithinEdits(typed, word, edits));
  }

  /** The words of the list whose keys are `list` and then a word, from the keys that start with `prefix`. */
  #listed(prefix: string, list: string): [word: string, docFrequency: number][] {
    const rows = this.#rowsFrom(prefix, this.#setup.loaders.wordLists);
    return rows.map(({ key, docFrequency }) => [key.slice(list.length), docFrequency]);
  }

  #row(key: string): TermRow | undefined {
    const { files, commonKeywords, loaders } = this.#setup;
    const file = isCommonKeyword(key) ? commonKeywords : loaders.terms.get(files.names[fileOf(files, key)]);
    const rows = file ? rowsIn(file) : [];
    const row = rows[partitionPoint(rows.length, (i) => rows[i].key < key)];
    return row?.key === key ? row : undefined;
  }

  #rowsFrom(prefix: string, loader: FileLoader): TermRow[] {
    const { files, commonKeywords } = this.#setup;
    const names = files.names.slice(fileOf(files, prefix), fileOf(files, prefix + LAST_UNIT) + 1);
    return (isCommonKeyword(prefix) ? [commonKeywords] : names.map((name) => loader.get(name))).flatMap((file) =>
      file ? rowsIn(file).filter(({ key }) => key.startsWith(prefix)) : [],
    );
  }

  #termOf(term: string, docFrequency: number, forms: readonly string[], rowOf: () => TermRow): Term {
    const list = (): PostingList => {
      const row = rowOf();
      return new PostingList({
        docFrequency: row.docFrequency,
        postings: () => spanIn(row.file, row.postings),
        positions: () => this.#positionsOf(row),
        extents: () => this.#setup.extents,
      });
    };
    return { term, docFrequency, forms, list, cursor: () => new PostingsCursor().open(list()) };
  }

  #positionsOf({ key, file, positions }: TermRow): Span {
    const apart = this.#setup.positions.get(key);
    if (!apart) return spanIn(file, positions);
    // A run of 1 bits decodes as positions that take no more room than the real ones, so the round can go on.
    return spanIn(this.#setup.loaders.positions.get(apart.name) ?? new Uint8Array(apart.size).fill(0xff), 0);
  }
}
