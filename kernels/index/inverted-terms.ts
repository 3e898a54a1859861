// Sorts what an inverter has gathered by term, with two counting sorts, and writes it.
import { List, zeros } from "../base/list";
import { sortTexts } from "../base/sort";
import { Text } from "../base/text";
import { SortedTextSet } from "../base/text-set";
import { TermDictionaryWriter } from "./dictionary-writer";
import { Inverter, Posting } from "./inverter";
import { Key, Language, Variant } from "./lexicon";
import { sumOfMarks } from "./marks";
import { gapWidth } from "./positions";

@unmanaged
export class InvertedTerms {
  private readonly keys: List<Key>;
  private written: i32 = 0;
  /** Each variant's lie together, and end at its `lastPosting`. */
  private readonly postings: List<v128>;
  /** Those of all words, in the order of the keys, and the index of the first that is not written yet. */
  private readonly positions: List<i32>;
  private nextPosition: i32 = 0;
  /** The variants that have the key in hand as a stem, and those of the term that is being written. */
  private readonly stemmed: List<Variant> = new List<Variant>();
  private readonly chosen: List<Variant> = new List<Variant>();
  private readonly forms: SortedTextSet = new SortedTextSet();
  private readonly languages: List<Language> = new List<Language>();
  /** By document, the sums of several variants' postings, and a bit for each document that has any. */
  private readonly counts: List<i32>;
  private readonly marks: List<i32>;
  private readonly summed: List<u64>;

  /** `extents` has an int32 for each document, or is 0 if there are no positions. */
  constructor(
    inverter: Inverter,
    private readonly out: TermDictionaryWriter,
    docCount: i32,
    private readonly extents: usize,
  ) {
    const keys = inverter.lexicon.keys;
    sortTexts(changetype<List<Text>>(keys));
    this.keys = keys;
    this.postings = groupPostings(keys, inverter.postings);
    this.positions = groupPositions(keys, inverter.occurrences);
    this.counts = zeros<i32>(docCount);
    this.marks = zeros<i32>(docCount);
    this.summed = zeros<u64>((docCount >> 6) + 1);
  }

  /** Writes up to `count` keys, and says whether any are left. */
  writeKeys(count: i32): bool {
    for (const end = min(this.keys.length, this.written + count); this.written < end; this.written++) {
      const key = this.keys[this.written];
      this.writeStems(key);
      this.chosen.length = 0;
      addVariantsOf(key, this.chosen);
      this.writeChosen(this.extents !== 0 && key.hasPositions);
      this.out.endKey(key);
    }
    return this.written < this.keys.length;
  }

  private writeStems(key: Key): void {
    const languages = this.languages;
    languages.length = 0;
    this.stemmed.length = 0;
    let link = key.stemLinks;
    while (link) {
      const language = changetype<Language>(link.variant.language);
      this.stemmed.push(link.variant);
      link = link.next;
      let known = 0;
      while (known < languages.length && languages[known] !== language) known++;
      if (known === languages.length) languages.push(language);
    }
    for (let i = 0; i < languages.length; i++) this.writeStem(key, languages[i]);
  }

  private writeStem(key: Key, language: Language): void {
    this.chosen.length = this.forms.size = 0;
    for (let i = 0; i < this.stemmed.length; i++) {
      const variant = this.stemmed[i];
      if (variant.language !== language) continue;
      this.chosen.push(variant);
      this.forms.add(changetype<Key>(variant.word));
    }
    const word = changetype<Key>(this.chosen[0].word);
    if (this.forms.size === 1 && this.chosen.length === word.variantCount) {
      this.out.addAlias(key, language.name, word);
      return;
    }
    this.writeChosen(false);
    this.out.endStem(key, language.name, this.forms);
  }

  /** Writes the postings of the chosen variants as one list. */
  private writeChosen(withPositions: bool): void {
    let firstWord = this.summed.length;
    let lastWord = -1;
    for (let i = 0; i < this.chosen.length; i++) {
      const variant = this.chosen[i];
      for (let at = variant.lastPosting - variant.postingCount + 1; at <= variant.lastPosting; at++) {
        const posting = changetype<Posting>(this.postings.addressOf(at));
        if (this.chosen.length === 1) {
          this.write(posting.doc, posting.count, posting.marks, withPositions);
          continue;
        }
        this.addUp(posting);
        firstWord = min(firstWord, posting.doc >> 6);
        lastWord = max(lastWord, posting.doc >> 6);
      }
    }
    for (let word = firstWord; word <= lastWord; this.summed[word++] = 0) {
      for (let bits = this.summed[word]; bits !== 0; bits &= bits - 1) {
        const doc = 64 * word + i32(ctz(bits));
        this.write(doc, this.counts[doc], this.marks[doc], withPositions);
        this.counts[doc] = 0;
        this.marks[doc] = 0;
      }
    }
  }

  @inline private addUp(posting: Posting): void {
    const doc = posting.doc;
    this.counts[doc] += posting.count;
    this.marks[doc] = sumOfMarks(this.marks[doc], posting.marks);
    this.summed[doc >> 6] |= u64(1) << doc;
  }

  @inline private write(doc: i32, count: i32, marks: i32, withPositions: bool): void {
    this.out.postings.add(doc, count, marks);
    if (!withPositions) return;
    const width = gapWidth(load<i32>(this.extents + 4 * doc), count);
    this.out.postings.positions.add(this.positions.addressOf(this.nextPosition), count, width);
    this.nextPosition += count;
  }
}

function addVariantsOf(word: Key, variants: List<Variant>): void {
  let variant = word.variants;
  while (variant) {
    variants.push(variant);
    variant = variant.next;
  }
}

function groupPostings(keys: List<Key>, postings: List<v128>): List<v128> {
  const variants = new List<Variant>(keys.length);
  for (let i = 0; i < keys.length; i++) addVariantsOf(keys[i], variants);
  for (let i = 0, start = 0; i < variants.length; i++) {
    variants[i].lastPosting = start - 1;
    start += variants[i].postingCount;
  }
  const grouped = new List<v128>(postings.length);
  for (let i = 0; i < postings.length; i++)
    grouped[++changetype<Posting>(postings.addressOf(i)).variant.lastPosting] = postings[i];
  return grouped;
}

function groupPositions(keys: List<Key>, occurrences: List<u64>): List<i32> {
  for (let i = 0; i < occurrences.length; i++) changetype<Key>(usize(occurrences[i])).nextPosition++;
  for (let i = 0, start = 0; i < keys.length; i++) {
    const count = keys[i].nextPosition;
    keys[i].nextPosition = start;
    start += count;
  }
  const grouped = new List<i32>(occurrences.length);
  for (let i = 0; i < occurrences.length; i++)
    grouped[changetype<Key>(usize(occurrences[i])).nextPosition++] = i32(occurrences[i] >> 32);
  return grouped;
}
