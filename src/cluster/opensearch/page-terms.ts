import { entryOf } from "../../base/collections.ts";
import { hashText } from "../../base/hash.ts";
import { SliceMap } from "../../base/slice-map.ts";
import { TITLE, withOccurrence } from "../../index/fields.ts";
import type { TokenTaker } from "../../index/layout.ts";
import { FIRST_WORD, hasPositions, stemTerm } from "../../index/terms.ts";
import { fold } from "../../text/fold.ts";
import { stemsOf } from "../../text/stem.ts";
import { tokenize } from "../../text/tokenize.ts";
import type { WordEntry } from "./concordance.ts";
import { NEXT_POSITION, NO_WORD, SAME_POSITION, wellFormed } from "./mapping.ts";

/** With more, one page could outgrow the 100 MB that OpenSearch takes in a request. */
export const MAX_POSITIONS = 500_000;

interface Spelling {
  form: string;
  stems: string[];
  hash: number;
}

export interface Term extends WordEntry {
  /** A word's stems, or a stem's words, as the page itself has them. */
  relatives: Set<string>;
}

/** Folds and stems each spelling once for many pages. */
export function spellingsIn(language: string): SliceMap<Spelling> {
  return new SliceMap((token) => {
    const form = fold(token);
    const stems = stemsOf(token, form, language).map((stem) => stemTerm(language, stem));
    return { form: wellFormed(form), stems, hash: hashText(form) >> 1 };
  });
}

/** Gathers the terms of one page. */
export class PageTerms implements TokenTaker {
  readonly words = new Map<string, Term>();
  readonly stems = new Map<string, Term>();
  readonly #spellings: SliceMap<Spelling>;
  /** By position, the terms that stand there. */
  readonly #text: string[] = [];
  readonly #title: string[] = [];
  /** By each word that has parts, those in their order. */
  readonly #parts = new Map<string, string[]>();
  #word = { form: "", start: 0, end: 0, position: -1, isNew: false };

  constructor(spellings: SliceMap<Spelling>) {
    this.#spellings = spellings;
  }

  addToken(text: string, start: number, end: number, position: number, field: number): number {
    const { form, stems, hash } = this.#spellings.get(text, start, end);
    if (form < FIRST_WORD || position >= MAX_POSITIONS) return hash;
    const word = count(this.words, form, field);
    if (hasPositions(form)) word.positions.push(position);
    for (const stem of stems) {
      count(this.stems, stem, field).relatives.add(form);
      word.relatives.add(stem);
    }
    place(this.#text, position, form);
    if (field === TITLE) for (const term of [form, ...stems]) place(this.#title, position, term);
    this.#notePart(form, start, end, position);
    return hash;
  }

  addAnchor(text: string, weight: number): void {
    tokenize(text, 0, (start, end) => {
      const { form, stems } = this.#spellings.get(text, start, end);
      if (form >= FIRST_WORD) entryOf(this.words, form, newTerm).inAnchors += weight;
      for (const stem of stems) entryOf(this.stems, stem, newTerm).inAnchors += weight;
    });
  }

  fields(): { text: string; title: string; parts: string } {
    const joined = (slots: readonly string[]): string =>
      Array.from(slots, (slot) => slot ?? NO_WORD).join(NEXT_POSITION);
    const parts = [...this.#parts.values()].flatMap((forms) => [...forms, NO_WORD]);
    return { text: joined(this.#text), title: joined(this.#title), parts: joined(parts) };
  }

  /** A word's parts come straight after it, and lie within it. */
  #notePart(form: string, start: number, end: number, position: number): void {
    const word = this.#word;
    if (position > word.position) this.#word = { form, start, end, position, isNew: !this.#parts.has(form) };
    else if (word.isNew && position === word.position && start >= word.start && end <= word.end)
      entryOf(this.#parts, word.form, () => []).push(form);
  }
}

function newTerm(): Term {
  return { count: 0, marks: 0, inAnchors: 0, positions: [], relatives: new Set() };
}

function count(terms: Map<string, Term>, key: string, field: number): Term {
  const term = entryOf(terms, key, newTerm);
  term.count++;
  term.marks = withOccurrence(term.marks, field);
  return term;
}

function place(slots: string[], position: number, term: string): void {
  slots[position] = position in slots ? slots[position] + SAME_POSITION + term : term;
}
