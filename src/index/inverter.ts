import { entryOf } from "../base/collections.ts";
import { groupByKey, IntList } from "../base/int-list.ts";
import { fold } from "../text/fold.ts";
import { isStemmable, stemOf } from "../text/stem.ts";
import { withOccurrence } from "./fields.ts";
import type { PostingsWriter } from "./postings-writer.ts";
import type { TermWriter } from "./term-writer.ts";
import { FIRST_WORD, stemTerm } from "./terms.ts";

const FIELD_BITS = 3;
const FIELD_MASK = (1 << FIELD_BITS) - 1;
const NO_FORMS: readonly string[] = [];

/** The terms of one spelling of a token. `stem` is -1 if it has none. */
interface TokenTerms {
  word: number;
  stem: number;
}

/** Gathers occurrences document by document, and writes them term by term. */
export class Inverter {
  readonly #termIds = new Map<string, number>();
  readonly #forms = new Map<number, Set<string>>();
  // Each spelling is folded and stemmed once for each language, not once for each occurrence.
  readonly #spellingsByLanguage = new Map<string, Map<string, TokenTerms>>();
  #spellings = new Map<string, TokenTerms>();
  #language = "";
  #doc = 0;

  // One entry for each occurrence. A place is a position with the field in its low bits.
  readonly #terms = new IntList();
  readonly #docs = new IntList();
  readonly #places = new IntList();

  /** Documents must come in rising order, and the stemmer of `language` must be loaded. */
  startDocument(doc: number, language: string): void {
    this.#doc = doc;
    this.#language = language;
    this.#spellings = entryOf(this.#spellingsByLanguage, language, () => new Map());
  }

  addToken(token: string, position: number, field: number): void {
    const { word, stem } = this.#spellings.get(token) ?? this.#analyse(token);
    const place = (position << FIELD_BITS) | field;
    if (word >= 0) this.#add(word, place);
    if (stem >= 0) this.#add(stem, place);
  }

  addKeyword(term: string): void {
    this.#add(this.#idOf(term), 0);
  }

  writeTo(writer: TermWriter, withPositions: boolean): void {
    const { starts, order } = groupByKey(this.#terms.view(), this.#termIds.size);
    for (const term of [...this.#termIds.keys()].sort()) {
      const id = this.#idOf(term);
      this.#writePostings(writer.postings, order, starts[id], starts[id + 1], withPositions && term >= FIRST_WORD);
      const forms = this.#forms.get(id);
      writer.endTerm(term, forms ? [...forms].sort() : NO_FORMS);
    }
  }

  #writePostings(out: PostingsWriter, order: Int32Array, start: number, end: number, withPositions: boolean): void {
    const docs = this.#docs.values;
    const places = this.#places.values;
    for (let first = start, last = start; first < end; first = last) {
      const doc = docs[order[first]];
      let marks = 0;
      for (; last < end && docs[order[last]] === doc; last++)
        marks = withOccurrence(marks, places[order[last]] & FIELD_MASK);
      out.add(doc, last - first, marks);
      for (let i = first, previous = 0; withPositions && i < last; i++) {
        const position = Math.max(previous, places[order[i]] >> FIELD_BITS);
        out.positions.varint(position - previous);
        previous = position;
      }
    }
  }

  #add(term: number, place: number): void {
    this.#terms.push(term);
    this.#docs.push(this.#doc);
    this.#places.push(place);
  }

  #analyse(token: string): TokenTerms {
    const form = fold(token);
    const terms = { word: form >= FIRST_WORD ? this.#idOf(form) : -1, stem: -1 };
    if (isStemmable(form)) {
      terms.stem = this.#idOf(stemTerm(this.#language, stemOf(token, this.#language)));
      entryOf(this.#forms, terms.stem, () => new Set()).add(form);
    }
    this.#spellings.set(token, terms);
    return terms;
  }

  #idOf(term: string): number {
    return entryOf(this.#termIds, term, () => this.#termIds.size);
  }
}
