// A page's sections, each scored as a short page under the same title. A long page then loses nothing by its length.
import { DEFINITION_LABEL, HEADING_LABEL, LEAD_LABEL, TITLE_LABEL } from "../../src/index/outline-format";
import { END } from "../../src/index/postings/format";
import {
  SECTION_BLOCK,
  SECTION_END,
  SECTION_FIELDS,
  SECTION_HAS_WORDS,
  SECTION_IS_NAMED,
  SECTION_SCORE,
  SECTION_START,
  SECTIONS,
  SECTIONS_KEPT,
} from "../../src/search/ranking/kernel-layout";
import { List } from "../base/list";
import { LABEL_BYTES, Label } from "./outline";
import { skipTo, Word } from "./query";
import { headingWeight, lengthEffect, saturation, titleWeight, usualLength } from "./tuning";

const STARTS_SECTION = (1 << HEADING_LABEL) | (1 << DEFINITION_LABEL) | (1 << LEAD_LABEL);

@unmanaged
export class SectionScorer {
  private count: i32 = 0;
  // These are of the section in hand. Its block is -1 for the text before the first heading.
  private start: i32 = 0;
  private headingEnd: i32 = 0;
  private block: i32 = -1;

  constructor(
    private readonly words: List<Word>,
    private readonly results: List<f64>,
  ) {}

  /** Finds the best sections, and returns how many there are. The two positions are those of the page's outline. */
  score(labels: List<v128>, firstShown: i32, lastCheckpoint: i32): i32 {
    const title = changetype<Label>(labels.data);
    const titleEnd = labels.length > 0 && title.kind === TITLE_LABEL ? title.end : 0;
    for (let i = 0; i < this.words.length; i++) {
      const word = this.words[i];
      word.isInTitle = load<i32>(word.positions.first) < titleEnd;
      word.next = skipTo(word.positions.first, firstShown);
    }
    this.count = this.headingEnd = 0;
    this.start = firstShown;
    this.block = -1;
    let nearest = 0;
    const end = labels.addressOf(labels.length);
    for (let at = labels.data + LABEL_BYTES; at < end && nearest !== END; at += LABEL_BYTES) {
      const label = changetype<Label>(at);
      if (((STARTS_SECTION >> i32(label.kind)) & 1) === 0) continue;
      if (nearest < label.position) nearest = this.scoreUpTo(label.position, label.position - this.start);
      this.start = label.position;
      this.headingEnd = label.end;
      this.block = label.block;
    }
    if (nearest !== END) this.scoreUpTo(END, max(0, lastCheckpoint - this.start) + usualLength / 2);
    return this.count;
  }

  /** Scores the section in hand by BM25. Returns the first position of any word after it. */
  private scoreUpTo(end: i32, length: f64): i32 {
    const textWeight = 1 / (1 - lengthEffect + (lengthEffect * length) / usualLength);
    let score: f64 = 0;
    let hasWords = false;
    let isNamed = false;
    let nearest = END;
    for (let i = 0; i < this.words.length; i++) {
      const word = this.words[i];
      const afterHeading = skipTo(word.next, min(this.headingEnd, end));
      const after = skipTo(afterHeading, end);
      const inHeading = i32(afterHeading - word.next) >> 2;
      const inText = i32(after - afterHeading) >> 2;
      word.next = after;
      nearest = min(nearest, load<i32>(after));
      if (inHeading > 0) isNamed = true;
      if (inHeading + inText > 0) hasWords = true;
      else if (!word.isInTitle) continue;
      const fromTitle = !word.isInTitle ? 0 : this.block < 0 ? headingWeight : titleWeight;
      const frequency = fromTitle + inHeading * headingWeight + inText * textWeight;
      score += (word.weight * frequency) / (frequency + saturation);
    }
    if (this.count < SECTIONS_KEPT || score > this.results[placeOf(SECTIONS_KEPT - 1) + SECTION_SCORE])
      this.keep(score, end, hasWords, isNamed);
    return nearest;
  }

  /** Puts the section in its place among the best, after those that score the same. */
  private keep(score: f64, end: i32, hasWords: bool, isNamed: bool): void {
    const results = this.results;
    let at = placeOf(min(this.count, SECTIONS_KEPT - 1));
    for (; at > SECTIONS && results[at - SECTION_FIELDS + SECTION_SCORE] < score; at -= SECTION_FIELDS)
      for (let field = 0; field < SECTION_FIELDS; field++) results[at + field] = results[at - SECTION_FIELDS + field];
    results[at + SECTION_SCORE] = score;
    results[at + SECTION_BLOCK] = this.block;
    results[at + SECTION_HAS_WORDS] = f64(hasWords);
    results[at + SECTION_IS_NAMED] = f64(isNamed);
    results[at + SECTION_START] = this.start;
    results[at + SECTION_END] = end;
    this.count = min(this.count + 1, SECTIONS_KEPT);
  }
}

function placeOf(rank: i32): i32 {
  return SECTIONS + rank * SECTION_FIELDS;
}
