import { type Grouping, groupByKey, IntList } from "../../base/int-list.ts";
import { BODY, sumOfMarks, withOccurrence } from "../fields.ts";
import { gapWidth } from "./positions.ts";
import type { PostingsWriter } from "./writer.ts";

// A posting is four integers. They are side by side, as they are visited at random.
const OWNER = 0;
const DOC = 1;
const COUNT = 2;
const MARKS = 3;
const POSTING_SIZE = 4;

/** What postings are gathered for. Owners are numbered from 0. */
export interface Owner {
  readonly id: number;
  /** Where its last posting lies, or -1. */
  lastPosting: number;
}

/** A word's positions, from index `first` on, in the order of its documents. */
interface WordPositions {
  extents: Uint8Array;
  all: Int32Array;
  first: number;
}

/** Postings as they come, document by document, to be written owner by owner. */
export class PostingsBuffer {
  readonly #postings = new IntList();
  #doc = 0;
  /** Where this document's postings start. */
  #firstPosting = 0;
  #byOwner: Grouping = { starts: new Int32Array(), order: new Int32Array() };
  readonly #chosen = new IntList();

  /** Documents must come in rising order. */
  startDocument(doc: number): void {
    this.#doc = doc;
    this.#firstPosting = this.#postings.length;
  }

  count(owner: Owner, field: number, times: number): void {
    let at = owner.lastPosting;
    if (at < this.#firstPosting) {
      at = this.#postings.length;
      const added = this.#postings.reserve(POSTING_SIZE);
      added[at + OWNER] = owner.id;
      added[at + DOC] = this.#doc;
      this.#postings.length += POSTING_SIZE;
      owner.lastPosting = at;
    }
    const postings = this.#postings.values;
    postings[at + COUNT] += times;
    if (field !== BODY) postings[at + MARKS] = withOccurrence(postings[at + MARKS], field);
  }

  /** Ends the gathering. */
  group(ownerCount: number): void {
    const postings = this.#postings.values;
    const owners = new Int32Array(this.#postings.length / POSTING_SIZE);
    for (let i = 0; i < owners.length; i++) owners[i] = postings[i * POSTING_SIZE + OWNER];
    this.#byOwner = groupByKey(owners, ownerCount);
  }

  /** Writes the postings of `owners[from]` up to `owners[to]` as one list. */
  write(out: PostingsWriter, owners: Int32Array, from: number, to: number, positions: WordPositions | null): void {
    const postings = this.#postings.values;
    const { length, values: chosen } = this.#choose(owners, from, to);
    for (let i = 0, next = positions?.first ?? 0; i < length; ) {
      const doc = postings[chosen[i] + DOC];
      let count = 0;
      let marks = 0;
      for (; i < length && postings[chosen[i] + DOC] === doc; i++) {
        count += postings[chosen[i] + COUNT];
        marks = sumOfMarks(marks, postings[chosen[i] + MARKS]);
      }
      out.add(doc, count, marks);
      if (positions) out.positions.add(positions.all, next, count, gapWidth(positions.extents[doc], count));
      next += count;
    }
  }

  /** Where these owners' postings lie. They were made document by document, so they sort as their documents do. */
  #choose(owners: Int32Array, from: number, to: number): IntList {
    const { starts, order } = this.#byOwner;
    const chosen = this.#chosen;
    chosen.length = 0;
    for (let i = from; i < to; i++)
      for (let at = starts[owners[i]]; at < starts[owners[i] + 1]; at++) chosen.push(order[at] * POSTING_SIZE);
    if (to - from > 1) chosen.view().sort();
    return chosen;
  }
}
