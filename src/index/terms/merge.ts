import { PostingsCursor } from "../postings/cursor.ts";
import { END } from "../postings/format.ts";
import type { PostingsWriter } from "../postings/writer.ts";
import { forEachKey, type InputRow } from "../table/reader.ts";
import { hasPositions, USUAL_LANGUAGE } from "./format.ts";
import type { DictionaryEntry, Stem, TermDictionary, TermEntry } from "./reader.ts";
import type { TermDictionaryWriter } from "./writer.ts";

export interface TermInput {
  dictionary: TermDictionary;
  /** The new number of each document, or -1. */
  docMap: Int32Array;
  isAllEnglish: boolean;
  hasDeletions: boolean;
  /** Whether each form of a stem is looked up, and dropped if no live document has it. */
  purges: boolean;
}

/** Writes several dictionaries as one. */
export function mergeTerms(out: TermDictionaryWriter, inputs: readonly TermInput[], withPositions: boolean): void {
  const merger = new TermMerger(out, inputs, withPositions);
  forEachKey(
    inputs.map(({ dictionary }) => dictionary.table),
    (key, rows) => merger.merge(key, rows),
  );
}

class TermMerger {
  readonly #out: TermDictionaryWriter;
  readonly #inputs: readonly TermInput[];
  readonly #withPositions: boolean;
  /** One for each input. */
  readonly #cursors: RemappedPostingsCursor[];
  /** Those that are open on the term in hand, in falling order of their documents. */
  readonly #open: RemappedPostingsCursor[] = [];

  constructor(out: TermDictionaryWriter, inputs: readonly TermInput[], withPositions: boolean) {
    this.#out = out;
    this.#inputs = inputs;
    this.#withPositions = withPositions;
    this.#cursors = inputs.map(({ docMap }) => new RemappedPostingsCursor(docMap));
  }

  merge(key: string, places: readonly InputRow[]): void {
    const rows = places.map(({ input, cursor }) => this.#inputs[input].dictionary.rowAt(cursor, key));
    if (rows.every(({ isOwnStem, stems }) => isOwnStem && stems.length === 0)) {
      this.#out.addAlias(key, USUAL_LANGUAGE, key);
    } else if (rows.some(({ isOwnStem, stems }) => isOwnStem || stems.length > 0)) {
      for (const language of languagesOf(rows)) {
        const stems = new Array<Stem | undefined>(this.#inputs.length).fill(undefined);
        for (let i = 0; i < rows.length; i++) stems[places[i].input] = rows[i].stemIn(language);
        this.#mergeStem(key, language, stems);
      }
    }
    for (let i = 0; i < rows.length; i++) this.#add(places[i].input, rows[i].word);
    interleave(this.#out.postings, this.#open, this.#withPositions && hasPositions(key));
    this.#out.endKey(key);
  }

  /** `stems` goes by input. */
  #mergeStem(key: string, language: string, stems: readonly (Stem | undefined)[]): void {
    const forms: string[] = [];
    for (const [input, stem] of stems.entries())
      for (const form of stem?.forms ?? []) if (!forms.includes(form) && this.#keeps(input, form)) forms.push(form);
    if (forms.length === 0) return;
    if (forms.length === 1 && this.#standsFor(forms[0], language, stems)) {
      if (this.#mayBeLive(forms[0], stems)) this.#out.addAlias(key, language, forms[0]);
      return;
    }
    for (const [input, stem] of stems.entries()) this.#add(input, stem && this.#inputs[input].dictionary.entryOf(stem));
    interleave(this.#out.postings, this.#open, false);
    this.#out.endStem(key, language, forms.sort());
  }

  #keeps(input: number, form: string): boolean {
    const { dictionary, purges } = this.#inputs[input];
    if (!purges) return true;
    const word = dictionary.get(form);
    if (!word) return false;
    const cursor = this.#cursors[input];
    cursor.postings.open(word.list());
    return cursor.next() !== END;
  }

  /** Whether the stem has the postings of `word` in every input. An English word is never without its English stem. */
  #standsFor(word: string, language: string, stems: readonly (Stem | undefined)[]): boolean {
    return this.#inputs.every(({ dictionary, isAllEnglish }, input) => {
      const stem = stems[input];
      return stem ? stem.entry === undefined : (isAllEnglish && language === "en") || !dictionary.get(word);
    });
  }

  /** A word whose last document has gone takes its stem with it, at the latest in the next merge with deletions. */
  #mayBeLive(word: string, stems: readonly (Stem | undefined)[]): boolean {
    return this.#inputs.some(({ dictionary, hasDeletions }, i) => stems[i] && (!hasDeletions || dictionary.get(word)));
  }

  #add(input: number, entry: TermEntry | undefined): void {
    if (!entry) return;
    const cursor = this.#cursors[input];
    cursor.postings.open(entry.list());
    advance(this.#open, cursor);
  }
}

function languagesOf(rows: readonly DictionaryEntry[]): string[] {
  const languages = rows.some(({ isOwnStem }) => isOwnStem) ? [USUAL_LANGUAGE] : [];
  for (const { stems } of rows)
    for (const { language } of stems) if (!languages.includes(language)) languages.push(language);
  return languages;
}

/** A postings cursor in the merged segment's numbering. */
class RemappedPostingsCursor {
  readonly postings = new PostingsCursor();
  readonly #docMap: Int32Array;
  doc = -1;

  constructor(docMap: Int32Array) {
    this.#docMap = docMap;
  }

  next(): number {
    do {
      const old = this.postings.next();
      this.doc = old === END ? END : this.#docMap[old];
    } while (this.doc < 0);
    return this.doc;
  }
}

/** Moves `cursor` on and, unless it has run out, puts it in its place among `open`. */
function advance(open: RemappedPostingsCursor[], cursor: RemappedPostingsCursor): void {
  const doc = cursor.next();
  if (doc === END) return;
  let at = open.length;
  for (; at > 0 && open[at - 1].doc < doc; at--) open[at] = open[at - 1];
  open[at] = cursor;
}

function interleave(out: PostingsWriter, open: RemappedPostingsCursor[], withPositions: boolean): void {
  for (let least = open.pop(); least !== undefined; least = open.pop()) {
    out.add(least.doc, least.postings.count, least.postings.marks);
    if (withPositions) least.postings.copyPositions(out.positions);
    advance(open, least);
  }
}
