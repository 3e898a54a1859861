// Writes the tables of several segments as one.
import { END } from "../../src/index/postings/format";
import { USUAL_LANGUAGE } from "../../src/index/terms/row-format";
import { List } from "../base/list";
import { Text } from "../base/text";
import { SortedTextSet } from "../base/text-set";
import { DictionaryCursor, TermEntry } from "./dictionary-cursor";
import { hasPositions, TermDictionaryWriter } from "./dictionary-writer";
import { PostingsCursor } from "./postings-cursor";
import { InputBlobs, SortedTableCursor, TableUnion } from "./table-cursor";
import { SortedTableWriter } from "./table-writer";

@unmanaged
export class MergeInput {
  readonly rows: DictionaryCursor;
  /** For looking a word up while `rows` stays where it is. */
  readonly lookup: DictionaryCursor;
  readonly postings: PostingsCursor;
  /** The merged segment's number for the document that `postings` is on. */
  doc: i32 = -1;
  /** Whether it has the stem in hand. */
  hasStem: bool = false;

  /** `docMap` and `extents` have an int32 for each document. The first is its new number, or -1 if it is deleted. */
  constructor(
    readonly blobs: InputBlobs,
    dictionary: i32,
    readonly docMap: usize,
    extents: usize,
    readonly isAllEnglish: bool,
    readonly hasDeletions: bool,
  ) {
    this.rows = new DictionaryCursor(blobs, dictionary);
    this.lookup = new DictionaryCursor(blobs, dictionary);
    this.postings = new PostingsCursor(extents);
  }

  /** Moves to the next live document. */
  @inline next(): i32 {
    do this.doc = this.postings.next() === END ? END : load<i32>(this.docMap + 4 * this.postings.doc);
    while (this.doc < 0);
    return this.doc;
  }
}

/** Numbers the live documents in the order of their keys, in the inputs' maps. Returns the new table's root blob. */
export function mergeDocuments(inputs: List<MergeInput>, tables: List<SortedTableCursor>): i32 {
  const out = new SortedTableWriter();
  const nextRows = new List<usize>();
  for (let i = 0; i < inputs.length; i++) nextRows.push(inputs[i].docMap);
  let doc = 0;
  for (const union = new TableUnion(tables); union.next(); ) {
    for (let i = 0; i < union.present.length; i++) {
      const input = union.present[i];
      const table = tables[input];
      const row = nextRows[input];
      nextRows[input] = row + 4;
      if (load<i32>(row) < 0) continue;
      out.add(table.key, table.valueStart, i32(table.valueEnd - table.valueStart));
      store<i32>(row, doc++);
    }
  }
  return out.finish();
}

@unmanaged
export class TermMerger {
  private readonly union: TableUnion;
  /** The inputs that have the key in hand. */
  private readonly present: List<MergeInput> = new List<MergeInput>();
  /** Those that are open on the term in hand, in falling order of their documents. */
  private readonly open: List<MergeInput> = new List<MergeInput>();
  private readonly languages: SortedTextSet = new SortedTextSet();
  private readonly forms: SortedTextSet = new SortedTextSet();
  private readonly english: Text = Text.of(USUAL_LANGUAGE);

  /** If it `purges`, each form of a stem is looked up, and dropped if no live document has it. */
  constructor(
    private readonly inputs: List<MergeInput>,
    private readonly out: TermDictionaryWriter,
    private readonly withPositions: bool,
    private readonly purges: bool,
  ) {
    const tables = new List<SortedTableCursor>();
    for (let i = 0; i < inputs.length; i++) tables.push(inputs[i].rows.table);
    this.union = new TableUnion(tables);
  }

  /** Writes up to `count` keys, and says whether any may be left. */
  writeKeys(count: i32): bool {
    for (let left = count; left > 0; left--) {
      if (!this.union.next()) return false;
      this.merge(this.union.key);
    }
    return true;
  }

  private merge(key: Text): void {
    const present = this.present;
    present.length = 0;
    let isOnlyOwnStem = true;
    for (let i = 0; i < this.union.present.length; i++) {
      const input = this.inputs[this.union.present[i]];
      input.rows.readRow();
      if (!input.rows.isOwnStem || input.rows.listsStems) isOnlyOwnStem = false;
      present.push(input);
    }
    if (isOnlyOwnStem) this.out.addAlias(key, this.english, key);
    else this.mergeStems(key);
    const withPositions = this.withPositions && hasPositions(key);
    for (let i = 0; i < present.length; i++) this.add(present[i], present[i].rows.word, withPositions);
    this.interleave(withPositions);
    this.out.endKey(key);
  }

  private mergeStems(key: Text): void {
    const present = this.present;
    this.languages.size = 0;
    for (let i = 0; i < present.length; i++) present[i].rows.addLanguagesTo(this.languages);
    for (let i = 0; i < this.languages.size; i++) {
      for (let j = 0; j < present.length; j++) present[j].hasStem = present[j].rows.findStem(this.languages[i]);
      this.mergeStem(key, this.languages[i]);
    }
    for (let i = 0; i < present.length; i++) present[i].hasStem = false;
  }

  private mergeStem(key: Text, language: Text): void {
    const present = this.present;
    const forms = this.forms;
    forms.size = 0;
    for (let i = 0; i < present.length; i++) {
      const own = present[i].rows.forms;
      for (let j = 0; j < own.size && present[i].hasStem; j++)
        if (!this.purges || isLive(present[i], own[j])) forms.add(own[j]);
    }
    if (forms.size === 0) return;
    if (forms.size === 1 && this.standsFor(forms[0], language)) {
      if (this.mayBeLive(forms[0])) this.out.addAlias(key, language, forms[0]);
      return;
    }
    for (let i = 0; i < present.length; i++) if (present[i].hasStem) this.addStem(present[i], key);
    this.interleave(false);
    this.out.endStem(key, language, forms);
  }

  /** A stem may stand for a word that an earlier merge has dropped. */
  private addStem(input: MergeInput, key: Text): void {
    const rows = input.rows;
    if (rows.stem.docFrequency > 0) this.add(input, rows.stem, false);
    else if (rows.forms[0].equals(key)) this.add(input, rows.word, false);
    else if (input.lookup.findWord(rows.forms[0])) this.add(input, input.lookup.word, false);
  }

  /** Whether the stem has the postings of `word` in every input. An English word is never without its English stem. */
  private standsFor(word: Text, language: Text): bool {
    for (let i = 0; i < this.inputs.length; i++) {
      const input = this.inputs[i];
      const agrees = input.hasStem
        ? input.rows.stem.docFrequency === 0
        : (input.isAllEnglish && language.equals(this.english)) || !input.lookup.findWord(word);
      if (!agrees) return false;
    }
    return true;
  }

  /** A word whose last document has gone takes its stem with it, at the latest in the next merge with deletions. */
  private mayBeLive(word: Text): bool {
    for (let i = 0; i < this.present.length; i++) {
      const input = this.present[i];
      if (input.hasStem && (!input.hasDeletions || input.lookup.findWord(word))) return true;
    }
    return false;
  }

  private add(input: MergeInput, entry: TermEntry, withPositions: bool): void {
    if (entry.docFrequency === 0) return;
    input.rows.open(input.postings, entry, withPositions);
    if (input.next() !== END) this.insert(input);
  }

  private insert(input: MergeInput): void {
    const open = this.open;
    let at = open.length;
    open.push(input);
    for (; at > 0 && open[at - 1].doc < input.doc; at--) open[at] = open[at - 1];
    open[at] = input;
  }

  private interleave(withPositions: bool): void {
    const out = this.out.postings;
    while (this.open.length > 0) {
      const input = this.open.pop();
      const postings = input.postings;
      const nextOfOthers = this.open.length > 0 ? this.open.last.doc : END;
      do {
        out.add(input.doc, postings.count, postings.marks);
        if (withPositions) out.positions.copy(postings.positions, postings.positionsStart(), postings.passPositions());
      } while (input.next() < nextOfOthers);
      if (input.doc !== END) this.insert(input);
    }
  }
}

function isLive(input: MergeInput, word: Text): bool {
  if (!input.lookup.findWord(word)) return false;
  input.lookup.open(input.postings, input.lookup.word, false);
  return input.next() !== END;
}
