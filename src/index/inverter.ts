import { entryOf } from "../base/collections.ts";
import { hashText } from "../base/hash.ts";
import { groupByKey, IntList } from "../base/int-list.ts";
import { SliceMap } from "../base/slice-map.ts";
import { sortedOrder } from "../base/string-sort.ts";
import { fold } from "../text/fold.ts";
import { stemsOf } from "../text/stem.ts";
import { BODY, withOccurrence } from "./fields.ts";
import { gapWidth } from "./positions.ts";
import type { TermWriter } from "./term-writer.ts";
import { FIRST_WORD, stemTerm } from "./terms.ts";

// A posting is four integers. They are side by side, as they are visited at random.
const TERM = 0;
const DOC = 1;
const COUNT = 2;
const MARKS = 3;
const POSTING_SIZE = 4;
const NO_FORMS: readonly string[] = [];

/** The terms of one spelling of a token, each -1 if it has none. */
interface Spelling {
  word: number;
  stem: number;
  otherStem: number;
  hash: number;
}

/** Gathers occurrences document by document, and writes them term by term. */
export class Inverter {
  readonly #terms: string[] = [];
  readonly #termIds = new SliceMap((term) => this.#newTerm(term));
  /** By a stem's id, the ids of the words that have it. */
  readonly #forms: (number[] | undefined)[] = [];
  // Each spelling is folded and stemmed once for each language, not once for each occurrence.
  readonly #spellingsByLanguage = new Map<string, SliceMap<Spelling>>();
  #spellings = this.#spellingsIn("en");
  #doc = 0;
  readonly #postings = new IntList();
  /** Where this document's postings start, and by term where the last one lies. */
  #firstPosting = 0;
  readonly #lastPostings = new IntList();
  // One entry for each occurrence of a word.
  readonly #words = new IntList();
  readonly #positions = new IntList();

  /** Documents must come in rising order, and the stemmer of `language` must be loaded. */
  startDocument(doc: number, language: string): void {
    this.#doc = doc;
    this.#firstPosting = this.#postings.length;
    this.#spellings = this.#spellingsIn(language);
  }

  /** Adds the token from `start` up to `end`, and returns a hash of its folded form. */
  addToken(text: string, start: number, end: number, position: number, field: number): number {
    const { word, stem, otherStem, hash } = this.#spellings.get(text, start, end);
    if (word < 0) return hash;
    this.#count(word, field, 1);
    if (stem >= 0) this.#count(stem, field, 1);
    if (otherStem >= 0) this.#count(otherStem, field, 1);
    this.#words.push(word);
    this.#positions.push(position);
    return hash;
  }

  /** Adds a token `weight` times, without a position. */
  addWeighted(text: string, start: number, end: number, weight: number): void {
    const { word, stem, otherStem } = this.#spellings.get(text, start, end);
    for (const term of [word, stem, otherStem]) if (term >= 0) this.#count(term, BODY, weight);
  }

  addKeyword(term: string): void {
    this.#count(this.#idOf(term), BODY, 1);
  }

  /** Positions are written if the documents' `extents` are given. */
  writeTo(writer: TermWriter, extents?: Uint8Array): void {
    const postings = this.#postings.values;
    const terms = this.#terms;
    const termIds = new Int32Array(this.#postings.length / POSTING_SIZE);
    for (let i = 0; i < termIds.length; i++) termIds[i] = postings[i * POSTING_SIZE + TERM];
    const { starts, order } = groupByKey(termIds, terms.length);
    const positions = groupByKey(this.#words.view(), terms.length, this.#positions.view());
    const docFrequencyOf = (id: number): number => starts[id + 1] - starts[id];
    for (const id of sortedOrder(terms)) {
      const term = terms[id];
      const forms = this.#forms[id];
      if (forms?.length === 1 && docFrequencyOf(forms[0]) === docFrequencyOf(id)) {
        writer.addAlias(term, terms[forms[0]]);
        continue;
      }
      const hasPositions = extents !== undefined && term >= FIRST_WORD;
      for (let i = starts[id], next = positions.starts[id]; i < starts[id + 1]; i++) {
        const at = order[i] * POSTING_SIZE;
        const count = postings[at + COUNT];
        writer.postings.add(postings[at + DOC], count, postings[at + MARKS]);
        if (hasPositions)
          writer.postings.positions.add(positions.order, next, count, gapWidth(extents[postings[at + DOC]], count));
        next += count;
      }
      writer.endTerm(term, forms?.map((form) => terms[form]).sort() ?? NO_FORMS);
    }
  }

  #count(term: number, field: number, times: number): void {
    let at = this.#lastPostings.values[term];
    if (at < this.#firstPosting) {
      at = this.#postings.length;
      const added = this.#postings.reserve(POSTING_SIZE);
      added[at + TERM] = term;
      added[at + DOC] = this.#doc;
      this.#postings.length += POSTING_SIZE;
      this.#lastPostings.values[term] = at;
    }
    const postings = this.#postings.values;
    postings[at + COUNT] += times;
    if (field !== BODY) postings[at + MARKS] = withOccurrence(postings[at + MARKS], field);
  }

  #spellingsIn(language: string): SliceMap<Spelling> {
    return entryOf(this.#spellingsByLanguage, language, () => new SliceMap((token) => this.#analyse(token, language)));
  }

  #analyse(token: string, language: string): Spelling {
    const form = fold(token);
    const word = form >= FIRST_WORD ? this.#idOf(form) : -1;
    const stems = stemsOf(token, form, language);
    return {
      word,
      stem: stems.length > 0 ? this.#stemOf(word, stemTerm(language, stems[0])) : -1,
      otherStem: stems.length > 1 ? this.#stemOf(word, stemTerm(language, stems[1])) : -1,
      hash: hashText(form) >> 1,
    };
  }

  #stemOf(word: number, term: string): number {
    const id = this.#idOf(term);
    const forms = this.#forms[id];
    if (forms === undefined) this.#forms[id] = [word];
    else if (!forms.includes(word)) forms.push(word);
    return id;
  }

  #idOf(term: string): number {
    return this.#termIds.get(term, 0, term.length);
  }

  #newTerm(term: string): number {
    this.#lastPostings.push(-1);
    this.#forms.push(undefined);
    return this.#terms.push(term) - 1;
  }
}
