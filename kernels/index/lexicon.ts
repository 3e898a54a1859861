// The terms of a segment that is being built. The host folds and stems each spelling once, and never an occurrence.

import { MAX_TOKEN_LENGTH } from "../../src/analysis/token-kinds";
import { USUAL_LANGUAGE } from "../../src/index/terms/row-format";
import { NEW_LINE } from "../base/ascii";
import { hashText } from "../base/hash";
import { List } from "../base/list";
import { EMPTY, Text, TextWriter } from "../base/text";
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
  ) {}
}

@unmanaged
export class Language {
  readonly spellings: TextMap<Variant> = new TextMap<Variant>(1024);

  constructor(readonly name: Text) {}
}

@unmanaged
export class Lexicon {
  readonly keys: List<Key> = new List<Key>(1024);
  private readonly keysByText: TextMap<Key> = new TextMap<Key>(1024);
  private readonly cache: SpellingCache = new SpellingCache();
  private readonly form: TextWriter = new TextWriter();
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
    const entry = language.spellings.entryAt(start, end);
    if (language.spellings.isNew) entry.value = this.analyse(entry, language);
    this.cache.set(changetype<usize>(entry.value));
    return entry.value;
  }

  keywordOf(term: Text): Variant {
    const key = this.keyOf(term);
    if (!key.sharedVariant) key.sharedVariant = newVariant(key, null, 0);
    return changetype<Variant>(key.sharedVariant);
  }

  private analyse(token: Text, language: Language): Variant {
    const form = this.fold(token);
    const hash = i32(hashText(form)) >> 1;
    if (!isWord(form)) return new Variant(null, language, hash);
    const word = this.keyOf(form);
    const shared = language.name.is(USUAL_LANGUAGE) ? word.sharedVariant : null;
    if (shared) return shared;
    const variant = newVariant(word, language, hash);
    if (language.name.is(USUAL_LANGUAGE)) word.sharedVariant = variant;
    const lines = mayHaveStem(word) ? stemsOf(token, word) : EMPTY;
    for (let start = 0; start < lines.length; ) {
      const stem = lines.slice(start, lines.find(NEW_LINE, start));
      const key = stem.equals(word) ? word : this.keyOf(stem);
      key.stemLinks = new StemLink(variant, key.stemLinks);
      start += stem.length + 1;
    }
    return variant;
  }

  /** An ASCII name only loses its capitals, and needs no call to the host. The result is valid until the next. */
  private fold(token: Text): Text {
    const form = this.form;
    form.length = 0;
    for (let i = 0; i < token.length; i++) {
      if (!isWordUnit(token[i]) || i === MAX_TOKEN_LENGTH) return fold(token);
      form.push(u16(isCapital(token[i]) ? token[i] | 0x20 : token[i]));
    }
    return form.view();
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

/** No word with a digit or a sign has one. */
function mayHaveStem(form: Text): bool {
  for (let i = 0; i < form.length; i++) if (form[i] < 0x80 && !isSmall(form[i])) return false;
  return true;
}

function newVariant(word: Key, language: Language | null, hash: u32): Variant {
  const variant = new Variant(word, language, hash);
  variant.hasPositions = word.hasPositions;
  variant.next = word.variants;
  word.variants = variant;
  word.variantCount++;
  return variant;
}
