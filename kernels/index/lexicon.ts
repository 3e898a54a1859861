// The terms of a segment that is being built. Each spelling is folded and stemmed once, and never an occurrence.

import { MAX_TOKEN_LENGTH } from "../../src/analysis/token-kinds";
import { USUAL_LANGUAGE } from "../../src/index/terms/row-format";
import { englishStem } from "../analysis/english-stem";
import { NEW_LINE } from "../base/ascii";
import { hashText } from "../base/hash";
import { List } from "../base/list";
import { allocateZeroed } from "../base/memory";
import { Text } from "../base/text";
import { TextMap } from "../base/text-map";
import { isCapital, isSmall, isWordUnit } from "../base/unicode";
import { hasPositions, isWord } from "./dictionary-writer";
import { SpellingCache } from "./spelling-cache";

declare function fold(token: Text): Text;
/** The token's stems in the present document's language, a line for each. */
declare function stemsOf(token: Text, form: Text): Text;

/** A word, a stem or a keyword. One key may be both a word and a stem. */
@unmanaged
export class Key extends Text {
  readonly hasPositions: bool;
  /** An index into the positions of all words. */
  nextPosition: i32 = 0;
  /** The first of the word's variants, and the first link to a variant that has this stem. */
  variants: Variant | null = null;
  stemLinks: StemLink | null = null;
  variantCount: i32 = 0;
  /** An English stem follows from the folded word, so all spellings share a variant, as a keyword's uses do. */
  sharedVariant: Variant | null = null;

  constructor(text: Text) {
    super(text.start, text.end);
    this.hasPositions = hasPositions(text);
  }
}

/**
 * A word as one language stems it. Postings are gathered by variant, so a token is counted once, and a word's or a
 * stem's are then those of its variants together.
 */
@unmanaged
export class Variant {
  /** The index of its last posting, or -1. */
  lastPosting: i32 = -1;
  postingCount: i32 = 0;
  hasPositions: bool = false;
  /** The next variant of its word. */
  next: Variant | null = null;
  /** The link to its first stem. */
  stems: StemLink | null = null;
  /** The address of what `PageTerms` keeps for it, or 0. */
  pageTerms: usize = 0;

  constructor(
    /** It is null for a token that folds to nothing. */
    readonly word: Key | null,
    readonly language: Language | null,
    readonly hash: u32,
  ) {}
}

@unmanaged
class StemLink {
  constructor(
    readonly variant: Variant,
    readonly next: StemLink | null,
    readonly stem: Key,
    readonly nextStem: StemLink | null,
  ) {}
}

@unmanaged
export class Language {
  readonly spellings: TextMap<Variant> = new TextMap<Variant>(1024);
  readonly isUsual: bool;

  constructor(readonly name: Text) {
    this.isUsual = name.is(USUAL_LANGUAGE);
  }
}

@unmanaged
export class Lexicon {
  readonly keys: List<Key> = new List<Key>(1024);
  private readonly keysByText: TextMap<Key> = new TextMap<Key>(1024);
  private readonly cache: SpellingCache = new SpellingCache();
  private readonly name: Text = new Text(allocateZeroed(2 * MAX_TOKEN_LENGTH), 0);
  private readonly languages: TextMap<Language> = new TextMap<Language>();

  languageOf(name: Text): Language {
    const entry = this.languages.entryOf(name);
    if (this.languages.isNew) entry.value = new Language(entry);
    return entry.value;
  }

  /** The token lies between two addresses. */
  @inline variantOf(start: usize, end: usize, language: Language): Variant {
    const cached = this.cache.get(start, end, changetype<usize>(language));
    if (cached !== 0) return changetype<Variant>(cached);
    const variant = this.lookUp(start, end, language);
    this.cache.set(changetype<usize>(variant));
    return variant;
  }

  keywordOf(term: Text): Variant {
    const key = this.keyOf(term);
    if (!key.sharedVariant) key.sharedVariant = newVariant(key, null, 0);
    return changetype<Variant>(key.sharedVariant);
  }

  private lookUp(start: usize, end: usize, language: Language): Variant {
    const isName = this.foldName(start, end);
    // An English name is quicker to fold again than its spelling is to keep.
    if (isName && language.isUsual) return this.analyse(this.name, this.name, language);
    const entry = language.spellings.entryAt(start, end);
    if (language.spellings.isNew) entry.value = this.analyse(entry, isName ? this.name : fold(entry), language);
    return entry.value;
  }

  private analyse(token: Text, form: Text, language: Language): Variant {
    if (!isWord(form)) return new Variant(null, language, hashOf(form));
    const word = this.keyOf(form);
    const shared = language.isUsual ? word.sharedVariant : null;
    if (shared) return shared;
    const variant = newVariant(word, language, hashOf(form));
    if (language.isUsual) word.sharedVariant = variant;
    if (mayHaveStem(word)) this.linkStems(variant, token, word, language);
    return variant;
  }

  private linkStems(variant: Variant, token: Text, word: Key, language: Language): void {
    const lines: Text = language.isUsual && isPlainWord(word) ? englishStem(word) : stemsOf(token, word);
    for (let start = 0; start < lines.length; ) {
      const stem = lines.slice(start, lines.find(NEW_LINE, start));
      const key = stem.equals(word) ? word : this.keyOf(stem);
      key.stemLinks = variant.stems = new StemLink(variant, key.stemLinks, key, variant.stems);
      start += stem.length + 1;
    }
  }

  /** If the token is an ASCII name, which only loses its capitals, this folds it into `name` with no call to the host. */
  private foldName(start: usize, end: usize): bool {
    if (end - start > 2 * MAX_TOKEN_LENGTH) return false;
    const name = this.name;
    name.end = name.start;
    for (let at = start; at < end; at += 2, name.end += 2) {
      const unit = i32(load<u16>(at));
      if (!isWordUnit(unit)) return false;
      store<u16>(name.end, isCapital(unit) ? unit | 0x20 : unit);
    }
    return true;
  }

  private keyOf(text: Text): Key {
    const entry = this.keysByText.entryOf(text);
    if (this.keysByText.isNew) {
      entry.value = new Key(entry);
      this.keys.push(entry.value);
    }
    return entry.value;
  }
}

function hashOf(form: Text): u32 {
  return i32(hashText(form)) >> 1;
}

/** No word with a digit or a sign has one. */
function mayHaveStem(form: Text): bool {
  for (let i = 0; i < form.length; i++) if (form[i] < 0x80 && !isSmall(form[i])) return false;
  return true;
}

/** Of any other word, only the host can tell whether it is all letters. */
function isPlainWord(form: Text): bool {
  for (let i = 0; i < form.length; i++) if (!isSmall(form[i])) return false;
  return form.length > 1;
}

function newVariant(word: Key, language: Language | null, hash: u32): Variant {
  const variant = new Variant(word, language, hash);
  variant.hasPositions = word.hasPositions;
  variant.next = word.variants;
  word.variants = variant;
  word.variantCount++;
  return variant;
}
