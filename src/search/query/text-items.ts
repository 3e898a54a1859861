// From a piece of the query's text to the clauses that find it.

import { endOfSigns } from "../../analysis/characters.ts";
import { hasCompounds } from "../../analysis/compounds.ts";
import { isStemmable } from "../../analysis/stem.ts";
import { type Token, takesPosition, tokensOf } from "../../analysis/tokens.ts";
import { sumOf } from "../../base/collections.ts";
import { hasPositions, languageIn } from "../../index/terms/format.ts";
import type { Vocabulary } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { type Clause, type PhraseClause, type QueryItem, type QueryWord, scale, type WordClause } from "./clauses.ts";
import { compoundClausesOf } from "./compounds.ts";

/** The rerank looks for this many of the words that a prefix stands for. */
const MAX_PREFIX_FORMS = 24;
/** An unspaced run longer than this is likely a sentence, of which a page may have only a part. */
const MAX_UNSPACED_WORD = 4;

/** Each costs dozens of lookups, so only the first words of a long query are tried as compounds. */
const MAX_COMPOUND_TRIES = 6;
/** What follows the apostrophe of an English word says nothing of its own. */
const CLITIC = /^\p{L}['’](?:s|t|d|m|ll|re|ve)$/iu;

const isNumber = (text: string): boolean => /^(?:v?\p{Nd}+(?:[^\p{L}\p{N}:-]\p{Nd}+)+)$/iu.test(text);
const isWithin = (inner: Token, outer: Token): boolean => inner.start >= outer.start && inner.end <= outer.end;

export class QueryTextPlanner {
  readonly extras: WordClause[] = [];
  readonly #vocabulary: Vocabulary;
  #compoundTries: number;

  /** If `isLoose`, a word also matches inside a compound, and written apart. That would be too much to leave out. */
  constructor(vocabulary: Vocabulary, isLoose: boolean) {
    this.#vocabulary = vocabulary;
    this.#compoundTries = isLoose ? MAX_COMPOUND_TRIES : 0;
  }

  /** With `partial`, a long unspaced run becomes an item for each pair of its characters. */
  ofText(text: string, partial: boolean): QueryItem[] {
    const tokens = tokensOf(text);
    if (tokens.length === 1 && tokens[0].kind === "word") return [this.#word(tokens[0], tokens, undefined)];
    const words = tokens.filter(takesPosition);
    const isKnown = ({ form }: Token): boolean => this.#vocabulary.docFrequency(form) > 0;
    const signed = tokens.filter((token) => token.kind === "signed" && isKnown(token));
    const operators = tokens.filter(
      (token, i) =>
        (token.kind === "operator" || token.kind === "infix") &&
        token.start !== tokens[i - 1]?.start &&
        !signed.some((other) => isWithin(token, other)),
    );
    if (words.length === 0) return operators.map((operator) => this.#operator(operator));
    // Between two words, as in `std::string`, an operator only joins them.
    const joins = ({ start, end }: Token): boolean =>
      words.some((word) => word.end === start) && words.some((word) => word.start === end);
    const pieces = [
      ...signed,
      ...operators.filter((token) => token.text.length > 1 && !joins(token) && isKnown(token)),
    ];
    const items: QueryItem[] = [];
    let at = 0;
    for (const piece of pieces.sort((a, b) => a.start - b.start)) {
      items.push(...this.#ofWords(text.slice(at, piece.start), partial));
      items.push(piece.kind === "signed" ? this.#signed(piece) : this.#operator(piece));
      at = piece.end;
    }
    return [...items, ...this.#ofWords(text.slice(at), partial)];
  }

  #ofWords(text: string, partial: boolean): QueryItem[] {
    const tokens = tokensOf(text);
    const words = tokens.filter(
      (token) => takesPosition(token) && !(token.start > 1 && CLITIC.test(text.slice(token.start - 2, token.end))),
    );
    // Dots in a number join one thing, as underscores in a name do. Elsewhere they join several.
    const isUnit = (token: Token): boolean =>
      token.kind === "name" || (token.kind === "compound" && isNumber(token.text));
    const units = tokens.filter(isUnit);
    const compounds = tokens.filter((token) => token.kind === "compound" && !isUnit(token));
    const items: QueryItem[] = [];
    for (let i = 0; i < words.length; ) {
      const first = words[i];
      const unit = units.find((candidate) => isWithin(first, candidate));
      let end = i + 1;
      if (unit) {
        while (end < words.length && isWithin(words[end], unit)) end++;
        items.push(this.#name(unit, words.slice(i, end), tokens));
      } else if (first.kind === "character") {
        while (words[end]?.kind === "character" && words[end].start === words[end - 1].end) end++;
        items.push(...this.#unspaced(words.slice(i, end), partial));
      } else {
        // `wi-fi` also finds `wifi`.
        const joined = compounds.find((compound) => isWithin(first, compound) && hasPositions(compound.form));
        items.push(this.#word(first, tokens, joined));
      }
      i = end;
    }
    for (const { form } of compounds) {
      const docFrequency = this.#vocabulary.docFrequency(form);
      if (docFrequency > 0)
        this.extras.push({ kind: "word", weight: TUNING.compound * this.#idf(docFrequency), exact: [form], stems: [] });
    }
    return items;
  }

  ofPhrase(text: string): QueryItem[] {
    const words = tokensOf(text).filter(takesPosition);
    return words.length === 0 ? this.ofText(text, false) : [this.#exactRun(text.trim(), words)];
  }

  /** The last word or name of `text` is the prefix. */
  ofPrefix(text: string, partial: boolean): QueryItem[] {
    const last = tokensOf(text).findLast(({ kind }) => kind === "word" || kind === "name" || kind === "character");
    if (last === undefined || last.kind === "character") return this.ofText(text, partial);
    const commonest = this.#vocabulary.completionsOf(last.form).slice(0, MAX_PREFIX_FORMS);
    const weight = this.#idf(commonest[0]?.[1] ?? 0);
    const word = {
      text: `${last.text}*`,
      form: last.form,
      weight,
      forms: commonest.map(([form]) => form),
      isPrefix: true,
      follows: true,
    };
    const item: QueryItem = {
      clause: { kind: "prefix", weight, prefix: last.form },
      text: word.text,
      weight,
      words: [word],
      exactForm: last.form,
    };
    return [...this.ofText(text.slice(0, last.start), partial), item];
  }

  #word(token: Token, tokens: readonly Token[], joined: Token | undefined): QueryItem {
    const { clause, word, language } = this.#stemmed(token);
    if (joined && this.#vocabulary.docFrequency(joined.form) > 0) {
      clause.exact.push(joined.form);
      word.forms.push(joined.form);
    }
    const parts = tokens.filter((part) => part.kind === "part" && part.position === token.position);
    const others = parts.length > 1 ? [this.#apart(clause, parts)] : [];
    // In English, "support" is no kind of port.
    const mayBeCompound =
      parts.length === 0 && !joined && isStemmable(token.form) && (language === null || hasCompounds(language));
    if (mayBeCompound && this.#compoundTries-- > 0) others.push(...compoundClausesOf(this.#vocabulary, word, language));
    const whole: Clause = others.length > 0 ? { kind: "best", clauses: [clause, ...others] } : clause;
    return { clause: whole, text: token.text, weight: clause.weight, words: [word], exactForm: token.form };
  }

  /** Whether an item is signs that are likelier to be punctuation, as in "Q & A", than an operator. */
  isPunctuation({ text }: QueryItem): boolean {
    const isSigns = endOfSigns(text) === text.length;
    return isSigns && (/^(?:.|[.!?]{3,}|-+)$/.test(text) || this.#vocabulary.docFrequency(text) === 0);
  }

  #operator({ text, form }: Token): QueryItem {
    const [word] = this.#exactWords([{ text, form }]);
    const { weight } = word;
    return { clause: { kind: "word", weight, exact: [form], stems: [] }, text, weight, words: [word], exactForm: form };
  }

  /** `--no-owner` or `@property`. The word without its sign counts for less, and a lone letter for nothing. */
  #signed(token: Token): QueryItem {
    const item = this.#operator(token);
    const bare = token.text.slice(endOfSigns(token.text));
    if (bare.length === 1) return item;
    const plain = this.#ofWords(bare, false);
    const plainWeight = sumOf(plain, ({ weight }) => weight);
    const [first, ...rest] = plain.flatMap(({ words }) => words);
    const words = [
      { ...item.words[0], weight: first.weight, isSigned: true, forms: [token.form, ...first.forms] },
      ...rest.map((word) => ({ ...word })),
    ];
    for (const word of words) word.weight *= item.weight / plainWeight;
    for (const part of plain) scale(part, TUNING.unsigned * Math.min(1, item.weight / plainWeight));
    const unsigned: Clause = { kind: "all", clauses: plain.map(({ clause }) => clause) };
    return { ...item, clause: { kind: "best", clauses: [item.clause, unsigned] }, words };
  }

  /** `language` is the one in which most pages have the word. */
  #stemmed({ text, form }: Token): { clause: WordClause; word: QueryWord; language: string | null } {
    const vocabulary = this.#vocabulary;
    const stems = vocabulary.statistics.stemTermsOf(text, form);
    const frequencies = stems.map((stem) => vocabulary.docFrequency(stem));
    const greatest = Math.max(0, ...frequencies);
    const language = greatest > 0 ? languageIn(stems[frequencies.indexOf(greatest)]) : null;
    const weight = language
      ? vocabulary.statistics.idfIn(language, greatest)
      : this.#idf(vocabulary.docFrequency(form));
    const forms = new Set([form]);
    for (const stem of stems) for (const other of vocabulary.formsOf(stem)) forms.add(other);
    return {
      clause: { kind: "word", weight, exact: [form], stems },
      word: { text, form, weight, forms: [...forms], isPrefix: false, follows: true },
      language,
    };
  }

  #name(name: Token, words: readonly Token[], tokens: readonly Token[]): QueryItem {
    const clause: WordClause = {
      kind: "word",
      weight: this.#idf(this.#vocabulary.docFrequency(name.form)),
      exact: [name.form],
      stems: [],
    };
    const queryWords = this.#exactWords(words);
    const share = clause.weight / sumOf(queryWords, ({ weight }) => weight);
    for (const word of queryWords) word.weight *= share;
    // The name itself is marked in a snippet, with its underscores.
    queryWords[0].forms.push(name.form);
    const parts = tokens.filter((token) => token.kind === "word" && isWithin(token, name));
    return {
      clause: { kind: "best", clauses: [clause, this.#apart(clause, parts)] },
      text: name.text,
      weight: clause.weight,
      words: queryWords,
      exactForm: name.form,
    };
  }

  /** The parts of a name in their order, for pages that write it otherwise. */
  #apart(whole: WordClause, parts: readonly Token[]): Clause {
    const phrase = this.#phrase(
      parts.map(({ form }) => form),
      true,
    );
    phrase.weight = TUNING.nameParts * Math.min(whole.weight, phrase.weight);
    return phrase;
  }

  #unspaced(characters: readonly Token[], partial: boolean): QueryItem[] {
    const textOf = (run: readonly Token[]): string => run.map(({ text }) => text).join("");
    if (!partial || characters.length <= MAX_UNSPACED_WORD) return [this.#exactRun(textOf(characters), characters)];
    return characters.slice(1).map((second, i) => {
      const item = this.#exactRun(textOf([characters[i], second]), [characters[i], second]);
      const pair = characters[i].form + second.form;
      return {
        ...item,
        words: [{ text: item.text, form: pair, weight: item.weight, forms: [pair], isPrefix: false, follows: true }],
      };
    });
  }

  /** A phrase. Where two unspaced characters meet it asks for the pair, which is far rarer than either. */
  #exactRun(text: string, words: readonly Token[]): QueryItem {
    const pairsWithNext = (i: number): boolean =>
      words[i].kind === "character" && words[i + 1]?.kind === "character" && words[i].end === words[i + 1].start;
    const forms = words.map(({ form }, i) => (pairsWithNext(i) ? form + words[i + 1].form : form));
    if (words.length > 1 && pairsWithNext(words.length - 2)) forms.pop();
    const phrase = this.#phrase(forms, false);
    const queryWords = this.#exactWords(words);
    const share = phrase.weight / sumOf(queryWords, ({ weight }) => weight);
    for (const word of queryWords) word.weight *= share;
    const clause: Clause = forms.length > 1 ? phrase : { kind: "word", weight: phrase.weight, exact: forms, stems: [] };
    return { clause, text, weight: phrase.weight, words: queryWords, exactForm: null };
  }

  #phrase(forms: string[], loose: boolean): PhraseClause {
    return {
      kind: "phrase",
      weight: sumOf(forms, (form) => this.#idf(this.#vocabulary.docFrequency(form))),
      forms,
      loose,
    };
  }

  #exactWords(words: readonly Pick<Token, "text" | "form">[]): QueryWord[] {
    return words.map(({ text, form }) => {
      return {
        text,
        form,
        weight: this.#idf(this.#vocabulary.docFrequency(form)),
        forms: [form],
        isPrefix: false,
        follows: true,
      };
    });
  }

  /** A word that is on no page weighs as much as the rarest that is, and not more. */
  #idf(docFrequency: number): number {
    return this.#vocabulary.statistics.idf(Math.max(1, docFrequency));
  }
}
