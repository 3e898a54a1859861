/**
 * A page's words with their positions, for the rerank. OpenSearch cannot give the positions of a few terms, so they are
 * stored too. They lie in buckets by their first letter, and a search fetches only the buckets of its words.
 *
 *     word line   form, count, marks, count in anchor text, the gaps between its positions
 *     stem line   stem term, form*
 *
 * Each line starts with a line feed, and has tabs between its values. Numbers are in base 36.
 */
import { isStemTerm, stemIn } from "../../index/terms/format.ts";
import type { Occurrence } from "../../search/searcher.ts";

export const BUCKET_COUNT = 32;
const RADIX = 36;

export interface WordEntry extends Occurrence {
  inAnchors: number;
  positions: number[];
}

/** `term` is a word, the start of one, or a stem term. */
export function bucketOf(term: string): number {
  return (isStemTerm(term) ? stemIn(term) : term).charCodeAt(0) % BUCKET_COUNT;
}

function cell(number: number): string {
  return `\t${number.toString(RADIX)}`;
}

export class TermVectorWriter {
  readonly buckets: Record<number, string> = {};

  /** A word also goes in the buckets of its stems, as a stem may start with another letter. */
  addWord(form: string, { count, marks, inAnchors, positions }: WordEntry, stems: Iterable<string>): void {
    let line = `\n${form}${cell(count)}${cell(marks)}${cell(inAnchors)}`;
    for (let i = 0; i < positions.length; i++) line += cell(positions[i] - (i > 0 ? positions[i - 1] : 0));
    const buckets = [bucketOf(form)];
    for (const stem of stems) if (!buckets.includes(bucketOf(stem))) buckets.push(bucketOf(stem));
    for (const bucket of buckets) this.#add(bucket, line);
  }

  addStem(stem: string, forms: Iterable<string>): void {
    this.#add(bucketOf(stem), `\n${[stem, ...forms].join("\t")}`);
  }

  #add(bucket: number, line: string): void {
    this.buckets[bucket] = (this.buckets[bucket] ?? "") + line;
  }
}

/** The buckets of one page's term vector that a search has fetched. */
export class TermVector {
  readonly #text: string;
  readonly #words = new Map<string, WordEntry | undefined>();

  constructor(buckets: readonly string[]) {
    this.#text = `${buckets.join("")}\n`;
  }

  word(form: string): WordEntry | undefined {
    if (!this.#words.has(form)) this.#words.set(form, this.#readWord(form));
    return this.#words.get(form);
  }

  /** In order, and each once. */
  positionsOf(forms: readonly string[]): Int32Array {
    const lists = forms.map((form) => this.word(form)?.positions ?? []).filter(({ length }) => length > 0);
    const all = Int32Array.from(([] as number[]).concat(...lists));
    return (lists.length > 1 ? all.sort() : all).filter((position, i) => position !== all[i - 1]);
  }

  formsOf(stem: string): string[] {
    return this.#values(stem);
  }

  /** The words that the page itself has. */
  startingWith(prefix: string): Set<string> {
    const text = this.#text;
    const forms = new Set<string>();
    for (let at = text.indexOf(`\n${prefix}`); at >= 0; at = text.indexOf(`\n${prefix}`, at + 1)) {
      const end = text.indexOf("\t", at);
      if (text[end + 1] !== "0") forms.add(text.slice(at + 1, end));
    }
    return forms;
  }

  #readWord(form: string): WordEntry | undefined {
    const [count, marks, inAnchors, ...positions] = this.#values(form).map((value) => Number.parseInt(value, RADIX));
    for (let i = 1; i < positions.length; i++) positions[i] += positions[i - 1];
    return count === undefined ? undefined : { count, marks, inAnchors, positions };
  }

  #values(term: string): string[] {
    const at = this.#text.indexOf(`\n${term}\t`);
    return at < 0 ? [] : this.#text.slice(at + term.length + 2, this.#text.indexOf("\n", at + 1)).split("\t");
  }
}
