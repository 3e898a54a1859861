import { sumOf } from "../base/collections.ts";
import { Heap } from "../base/heap.ts";
import type { Built } from "./blobs.ts";
import { writeContent } from "./build-content.ts";
import { writeReputation } from "./build-reputation.ts";
import { copyRow, emptyColumns } from "./columns.ts";
import { PostingsCursor } from "./postings-cursor.ts";
import { END } from "./postings-format.ts";
import type { PostingsWriter } from "./postings-writer.ts";
import type { ContentHeader, ReputationHeader, Segment } from "./segment.ts";
import type { Table, TableCursor } from "./table-reader.ts";
import { TableWriter } from "./table-writer.ts";
import { aliasAt, type Dictionary } from "./term-reader.ts";
import type { TermWriter } from "./term-writer.ts";
import { FIRST_WORD } from "./terms.ts";
import type { FieldWorth } from "./weigher.ts";

export interface Merged {
  content: Built<ContentHeader>;
  reputation: Built<ReputationHeader> | null;
  /** For each input, the new number of each document, or -1 for one that was deleted. */
  docMaps: Int32Array[];
}

/** Writes the live documents of `segments` as one segment. */
export function mergeSegments(segments: readonly Segment[], worth: FieldWorth): Merged {
  const docCount = sumOf(segments, ({ content, deleted }) => content.header.docCount - deleted.count());
  const docMaps = segments.map(({ content }) => new Int32Array(content.header.docCount).fill(-1));
  const blobs: Uint8Array[] = [];
  const columns = emptyColumns(docCount);
  const documents = new TableWriter(blobs);
  let doc = 0;
  for (const rows of rowsByKey(segments.map(({ content }) => content.documents))) {
    for (const { input, cursor } of rows) {
      if (segments[input].deleted.has(cursor.row)) continue;
      documents.add(cursor.key, cursor.valueBytes());
      copyRow(segments[input].content.columns, cursor.row, columns, doc);
      docMaps[input][cursor.row] = doc++;
    }
  }
  const languages = segments.flatMap(({ content }) => content.header.languages);
  // An English word has one stem, so an input that lacks a stem lacks its words. A deletion may leave an alias dead.
  const keepsAliases =
    languages.every((language) => language === "en") && segments.every(({ deleted }) => deleted.count() === 0);
  const inputs = segments.map(({ content }, i) => ({ dictionary: content.dictionary, docMap: docMaps[i] }));
  return {
    content: writeContent(blobs, { columns, documents, languages, worth }, (terms) =>
      mergeTerms(terms, inputs, true, keepsAliases),
    ),
    reputation: mergeReputations(segments, docMaps, docCount, keepsAliases),
    docMaps,
  };
}

function mergeReputations(
  segments: readonly Segment[],
  docMaps: Int32Array[],
  docCount: number,
  keepsAliases: boolean,
): Merged["reputation"] {
  const popularity = new Uint8Array(docCount);
  const inputs: TermInput[] = [];
  for (const [i, { reputation }] of segments.entries()) {
    if (!reputation) continue;
    inputs.push({ dictionary: reputation.dictionary, docMap: docMaps[i] });
    for (const [old, value] of reputation.popularity.entries())
      if (docMaps[i][old] >= 0) popularity[docMaps[i][old]] = value;
  }
  return inputs.length > 0
    ? writeReputation(popularity, (terms) => mergeTerms(terms, inputs, false, keepsAliases))
    : null;
}

interface Row {
  input: number;
  cursor: TableCursor;
}

/** Each key of any table, in order, as the rows that have it. */
function* rowsByKey(tables: readonly Table[]): Generator<Row[]> {
  const heap = new Heap<Row>((a, b) => a.cursor.key < b.cursor.key);
  let rows = tables.map((table, input) => ({ input, cursor: table.cursor() }));
  for (;;) {
    for (const row of rows) if (row.cursor.next()) heap.push(row);
    rows = [];
    const key = heap.peek()?.cursor.key;
    if (key === undefined) return;
    for (let row = heap.peek(); row?.cursor.key === key; row = heap.peek()) {
      rows.push(row);
      heap.pop();
    }
    yield rows;
  }
}

interface TermInput {
  dictionary: Dictionary;
  docMap: Int32Array;
}

/** A postings cursor in the merged segment's numbering. */
class MappedCursor {
  readonly postings = new PostingsCursor();
  readonly #docMap: Int32Array;
  doc = -1;

  constructor(docMap: Int32Array) {
    this.#docMap = docMap;
  }

  next(): void {
    do {
      const old = this.postings.next();
      this.doc = old === END ? END : this.#docMap[old];
    } while (this.doc < 0);
  }
}

/** The word that a stem stands for in all these rows, if there is one. */
function sharedAlias(rows: readonly Row[]): string | undefined {
  const word = aliasAt(rows[0].cursor);
  for (let i = 1; i < rows.length && word !== undefined; i++) if (aliasAt(rows[i].cursor) !== word) return undefined;
  return word;
}

/** With `keepsAliases`, a stem that stands for one word wherever it is found does so still, and no word is looked up. */
function mergeTerms(
  out: TermWriter,
  inputs: readonly TermInput[],
  withPositions: boolean,
  keepsAliases: boolean,
): void {
  const cursors = inputs.map(({ docMap }) => new MappedCursor(docMap));
  const docFrequencyOf = (word: string): number =>
    sumOf(inputs, ({ dictionary }) => dictionary.get(word)?.docFrequency ?? 0);
  for (const rows of rowsByKey(inputs.map(({ dictionary }) => dictionary.table))) {
    const term = rows[0].cursor.key;
    const alias = keepsAliases ? sharedAlias(rows) : undefined;
    if (alias !== undefined) {
      out.addAlias(term, alias);
      continue;
    }
    const forms: string[] = [];
    const open: MappedCursor[] = [];
    let docFrequency = 0;
    for (const { input, cursor } of rows) {
      const entry = inputs[input].dictionary.entryAt(cursor);
      if (!entry) continue;
      for (const form of entry.forms) if (!forms.includes(form)) forms.push(form);
      docFrequency += entry.docFrequency;
      cursors[input].postings.open(entry);
      cursors[input].next();
      open.push(cursors[input]);
    }
    if (forms.length === 1 && docFrequencyOf(forms[0]) === docFrequency) {
      out.addAlias(term, forms[0]);
    } else {
      interleave(out.postings, open, withPositions && term >= FIRST_WORD);
      out.endTerm(term, forms.sort());
    }
  }
}

/** `cursors` is kept in falling order of their documents, so the next to write is always the last. */
function interleave(out: PostingsWriter, cursors: MappedCursor[], withPositions: boolean): void {
  if (cursors.length > 1) cursors.sort((a, b) => b.doc - a.doc);
  for (const last = cursors.length - 1; last >= 0 && cursors[last].doc !== END; ) {
    const least = cursors[last];
    out.add(least.doc, least.postings.count, least.postings.marks);
    if (withPositions) least.postings.copyPositions(out.positions);
    least.next();
    let at = last;
    for (; at > 0 && cursors[at - 1].doc < least.doc; at--) cursors[at] = cursors[at - 1];
    cursors[at] = least;
  }
}
