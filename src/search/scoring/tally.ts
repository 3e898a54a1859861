export const MAX_WINDOW = 4096;
/** Bounds and scores are rounded differently, so bounds are raised by this much. */
export const SLACK = 1 + 1e-6;

/** What the leading clauses give each document of a window. Slot `i` is for document `from + i`. */
export class Tally {
  from = 0;
  to = 0;
  priors: Float64Array = new Float64Array();
  /** What a document must score, with its prior. */
  threshold = 0;
  /** The most that all clauses but the one now adding can give. */
  others = 0;
  /** Whether that clause makes a document a match. */
  isItem = false;
  readonly scores = new Float64Array(MAX_WINDOW);
  /** One bit for each slot. */
  readonly present = new Int32Array(MAX_WINDOW / 32);
  readonly hasItem = new Int32Array(MAX_WINDOW / 32);

  /** Whether `doc` could be among the best, if the clause now adding gave it `score`. */
  isCompetitive(doc: number, score: number): boolean {
    return (score * SLACK + this.others) * this.priors[doc] >= this.threshold;
  }

  add(doc: number, score: number): void {
    const slot = doc - this.from;
    this.scores[slot] += score;
    this.present[slot >> 5] |= 1 << slot;
    if (this.isItem) this.hasItem[slot >> 5] |= 1 << slot;
  }
}
