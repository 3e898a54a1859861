import { DEFINITION_LABEL, HEADING_LABEL, ID_LABEL, LEAD_LABEL } from "../../index/outline-format.ts";
import * as layout from "./kernel-layout.ts";

export interface SectionMatch {
  /** By BM25, with the query's own weights. */
  score: number;
  /** The block of its heading or term, or -1 for the text before the first, whose heading is the title. */
  block: number;
  /** Whether its text has any of the words, and whether its heading or term has. */
  hasWords: boolean;
  isNamed: boolean;
  /** Positions. */
  start: number;
  end: number;
}

const SECTION_LABELS = [DEFINITION_LABEL, ID_LABEL, LEAD_LABEL];

/** Where a query's words stand in one page: in its labels, in its sections, and beside each other. */
export class PageAnalysis {
  readonly #values: Float64Array;
  readonly #at: number;

  /** The kernel's results start at index `at`. */
  constructor(values: Float64Array, at: number) {
    this.#values = values;
    this.#at = at;
  }

  /** From 0 to 1: how often, and how closely, the query's neighbouring words are neighbours in the page. */
  get proximity(): number {
    return this.#values[this.#at + layout.PROXIMITY];
  }

  /** From 0 to 1: how much of the query the page has word for word, beyond two words. */
  get verbatimShare(): number {
    return this.#values[this.#at + layout.VERBATIM];
  }

  /** Whether the title has all of the query, function words aside. */
  get isWholeTitle(): boolean {
    return this.#values[this.#at + layout.IS_WHOLE_TITLE] !== 0;
  }

  /** Of the best label of this kind, from 0 to 1, which is a label that says the query and nothing else. */
  fitOf(kind: number): number {
    return this.#ofLabel(kind, layout.LABEL_FIT);
  }

  /** How much of the query that label has, from 0 to 1. */
  shareOf(kind: number): number {
    return this.#ofLabel(kind, layout.LABEL_SHARE);
  }

  blockOf(kind: number): number {
    return this.#ofLabel(kind, layout.LABEL_BLOCK) | 0;
  }

  /** The kind of the heading, term or id that fits best. */
  get bestSectionLabel(): number {
    let best = HEADING_LABEL;
    for (const kind of SECTION_LABELS) if (this.fitOf(kind) > this.fitOf(best)) best = kind;
    return best;
  }

  get bestSectionScore(): number {
    return this.#values[this.#at + layout.SECTIONS + layout.SECTION_SCORE];
  }

  /** The best few, the best first. There is always one. */
  sections(): SectionMatch[] {
    const values = this.#values;
    const sections: SectionMatch[] = [];
    for (let at = this.#at + layout.SECTIONS; sections.length < values[this.#at + layout.SECTION_COUNT]; ) {
      sections.push({
        score: values[at + layout.SECTION_SCORE],
        block: values[at + layout.SECTION_BLOCK] | 0,
        hasWords: values[at + layout.SECTION_HAS_WORDS] !== 0,
        isNamed: values[at + layout.SECTION_IS_NAMED] !== 0,
        start: values[at + layout.SECTION_START] | 0,
        end: values[at + layout.SECTION_END] | 0,
      });
      at += layout.SECTION_FIELDS;
    }
    return sections;
  }

  #ofLabel(kind: number, field: number): number {
    return this.#values[this.#at + layout.LABELS + kind * layout.LABEL_FIELDS + field];
  }
}

/** Of a page that has not been analysed. */
export const NO_ANALYSIS = new PageAnalysis(new Float64Array(layout.RESULT_FIELDS), 0);
