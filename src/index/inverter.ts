import { fold } from "../analysis/fold.ts";
import { stemsOf } from "../analysis/stem.ts";
import { entryOf } from "../base/collections.ts";
import { hashText } from "../base/hash.ts";
import { type Grouping, groupByKey, IntList } from "../base/int-list.ts";
import { sortedOrder } from "../base/string-sort.ts";
import { SubstringCache } from "../base/substring-cache.ts";
import { BODY } from "./fields.ts";
import { type Owner, PostingsBuffer } from "./postings/buffer.ts";
import { FIRST_WORD, hasPositions } from "./terms/format.ts";
import type { TermDictionaryWriter } from "./terms/writer.ts";

/**
 * A word as one language stems it. Postings are gathered by variant, so a token is counted once, and a word's or a
 * stem's are then those of its variants together.
 */
interface Variant extends Owner {
  /** The number of its word among the keys, or -1 for a token that folds to nothing. */
  word: number;
  language: string;
  hash: number;
}

/** Gathers occurrences document by document, and writes them term by term. */
export class Inverter {
  /** The words, stems and keywords. */
  readonly #keys: string[] = [];
  readonly #keyNumbers = new SubstringCache((key) => this.#newKey(key));
  readonly #variants: Variant[] = [];
  /** By key. An English stem follows from the folded word, so all spellings share a variant, as a keyword's uses do. */
  readonly #sharedVariants: (Variant | undefined)[] = [];
  // One entry for each stem of each variant.
  readonly #stemKeys = new IntList();
  readonly #stemVariants = new IntList();
  // Each spelling is folded and stemmed once for each language, not once for each occurrence.
  readonly #spellingsByLanguage = new Map<string, SubstringCache<Variant>>();
  #spellings = this.#spellingsIn("en");
  readonly #postings = new PostingsBuffer();
  // One entry for each occurrence of a word.
  readonly #words = new IntList();
  readonly #positions = new IntList();

  /** Documents must come in rising order, and the stemmer of `language` must be loaded. */
  startDocument(doc: number, language: string): void {
    this.#postings.startDocument(doc);
    this.#spellings = this.#spellingsIn(language);
  }

  /** Adds the token from `start` up to `end`, and returns a hash of its folded form. */
  addToken(text: string, start: number, end: number, position: number, field: number): number {
    const variant = this.#spellings.get(text, start, end);
    if (variant.word < 0) return variant.hash;
    this.#postings.count(variant, field, 1);
    this.#words.push(variant.word);
    this.#positions.push(position);
    return variant.hash;
  }

  /** Adds a token `weight` times, without a position. */
  addWeighted(text: string, start: number, end: number, weight: number): void {
    const variant = this.#spellings.get(text, start, end);
    if (variant.word >= 0) this.#postings.count(variant, BODY, weight);
  }

  addKeyword(term: string): void {
    const key = this.#numberOf(term);
    this.#sharedVariants[key] ??= this.#newVariant(key, "", 0);
    this.#postings.count(this.#sharedVariants[key], BODY, 1);
  }

  /** Positions are written if the documents' `extents` are given. */
  writeTo(writer: TermDictionaryWriter, extents?: Uint8Array): void {
    const keys = this.#keys;
    const positions = groupByKey(this.#words.view(), keys.length, this.#positions.view());
    const ofWords = groupByKey(new Int32Array(this.#variants.map(({ word }) => word)), keys.length);
    const ofStems = groupByKey(this.#stemKeys.view(), keys.length, this.#stemVariants.view());
    this.#postings.group(this.#variants.length);
    for (const number of sortedOrder(keys)) {
      const key = keys[number];
      for (const variants of this.#byLanguage(ofStems, number)) this.#writeStem(writer, key, variants, ofWords);
      const own =
        extents && hasPositions(key) ? { extents, all: positions.order, first: positions.starts[number] } : null;
      this.#postings.write(writer.postings, ofWords.order, ofWords.starts[number], ofWords.starts[number + 1], own);
      writer.endKey(key);
    }
  }

  #writeStem(writer: TermDictionaryWriter, key: string, variants: readonly Variant[], { starts }: Grouping): void {
    const keys = this.#keys;
    const { word, language } = variants[0];
    if (variants.length === starts[word + 1] - starts[word] && variants.every((variant) => variant.word === word)) {
      writer.addAlias(key, language, keys[word]);
      return;
    }
    this.#postings.write(writer.postings, new Int32Array(variants.map(({ id }) => id)), 0, variants.length, null);
    writer.endStem(key, language, [...new Set(variants.map((variant) => keys[variant.word]))].sort());
  }

  #byLanguage({ starts, order }: Grouping, key: number): Variant[][] {
    const groups: Variant[][] = [];
    for (let i = starts[key]; i < starts[key + 1]; i++) {
      const variant = this.#variants[order[i]];
      const group = groups.find(([{ language }]) => language === variant.language);
      if (group) group.push(variant);
      else groups.push([variant]);
    }
    return groups;
  }

  #spellingsIn(language: string): SubstringCache<Variant> {
    return entryOf(
      this.#spellingsByLanguage,
      language,
      () => new SubstringCache((token) => this.#analyse(token, language)),
    );
  }

  #analyse(token: string, language: string): Variant {
    const form = fold(token);
    const hash = hashText(form) >> 1;
    if (form < FIRST_WORD) return { id: -1, word: -1, language, hash, lastPosting: -1 };
    const word = this.#numberOf(form);
    const shared = language === "en" ? this.#sharedVariants[word] : undefined;
    if (shared) return shared;
    const variant = this.#newVariant(word, language, hash);
    if (language === "en") this.#sharedVariants[word] = variant;
    for (const stem of stemsOf(token, form, language)) {
      this.#stemKeys.push(stem === form ? word : this.#numberOf(stem));
      this.#stemVariants.push(variant.id);
    }
    return variant;
  }

  #newVariant(word: number, language: string, hash: number): Variant {
    const variant = { id: this.#variants.length, word, language, hash, lastPosting: -1 };
    this.#variants.push(variant);
    return variant;
  }

  #numberOf(key: string): number {
    return this.#keyNumbers.get(key, 0, key.length);
  }

  #newKey(key: string): number {
    this.#sharedVariants.push(undefined);
    return this.#keys.push(key) - 1;
  }
}
