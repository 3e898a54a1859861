// A page's sections, each scored as a short page under the same title. A long page then loses nothing by its length.

import { partitionPoint } from "../../base/collections.ts";
import { DEFINITION_LABEL, HEADING_LABEL, LEAD_LABEL, TITLE_LABEL } from "../../index/outline-format.ts";
import { END } from "../../index/postings/format.ts";
import type { QueryWord } from "../query/clauses.ts";
import type { MatchEvidence } from "../searcher.ts";
import { TUNING } from "../tuning.ts";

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

/** The `count` best sections, the best first. */
export function bestSections(
  words: readonly QueryWord[],
  { outline, positions }: MatchEvidence,
  count: number,
): SectionMatch[] {
  const { usualLength, lengthEffect, headingWeight, titleWeight, saturation } = TUNING.sections;
  const best: SectionMatch[] = [];
  const label = outline.labels();
  const titleEnd = label.next() && label.kind === TITLE_LABEL ? label.position + label.length : 0;
  const isInTitle = positions.map((own) => own.length > 0 && own[0] < titleEnd);
  let start = Math.min(outline.firstShown, END);
  let headingEnd = 0;
  let block = -1;
  // For each word, the index of its first position that no section has taken yet.
  const next = positions.map((own) => partitionPoint(own.length, (i) => own[i] < start));
  for (let nearest = 0; nearest !== END; ) {
    const hasMore = label.next();
    if (hasMore && label.kind !== HEADING_LABEL && label.kind !== DEFINITION_LABEL && label.kind !== LEAD_LABEL)
      continue;
    const end = hasMore ? label.position : END;
    if (nearest < end) {
      const length = hasMore ? end - start : Math.max(0, outline.lastCheckpoint - start) + usualLength / 2;
      const textWeight = 1 / (1 - lengthEffect + (lengthEffect * length) / usualLength);
      let score = 0;
      let hasWords = false;
      let isNamed = false;
      nearest = END;
      for (let word = 0; word < positions.length; word++) {
        const own = positions[word];
        let frequency = isInTitle[word] ? (block < 0 ? headingWeight : titleWeight) : 0;
        let at = next[word];
        for (; at < own.length && own[at] < end; at++) frequency += own[at] < headingEnd ? headingWeight : textWeight;
        hasWords ||= at > next[word];
        isNamed ||= at > next[word] && own[next[word]] < headingEnd;
        if (at < own.length && own[at] < nearest) nearest = own[at];
        next[word] = at;
        score += (words[word].weight * frequency) / (frequency + saturation);
      }
      if (best.length < count || score > best[count - 1].score)
        keep(best, { score, block, hasWords, isNamed, start, end }, count);
    }
    start = end;
    headingEnd = label.position + label.length;
    block = label.block;
  }
  return best;
}

/** Puts a section in its place among the best, after those that score the same. */
function keep(best: SectionMatch[], section: SectionMatch, count: number): void {
  let place = Math.min(best.length, count - 1);
  for (; place > 0 && best[place - 1].score < section.score; place--) best[place] = best[place - 1];
  best[place] = section;
}
