// A page's sections, each scored as a short page under the same title. A long page then loses nothing by its length.

import { partitionPoint } from "../../base/collections.ts";
import { DEFINITION_LABEL, HEADING_LABEL, LEAD_LABEL, TITLE_LABEL } from "../../index/outline.ts";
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

const SECTION_STARTS = [HEADING_LABEL, DEFINITION_LABEL, LEAD_LABEL];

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
  let [start, headingEnd, block] = [outline.firstShown, 0, -1];
  // For each word, the index of its first position that no section has taken yet.
  const next = positions.map((own) => partitionPoint(own.length, (i) => own[i] < start));
  for (let nearest = 0; nearest !== END; ) {
    const hasMore = label.next();
    if (hasMore && !SECTION_STARTS.includes(label.kind)) continue;
    const end = hasMore ? label.position : END;
    if (nearest < end) {
      const length = hasMore ? end - start : Math.max(0, outline.lastCheckpoint - start) + usualLength / 2;
      const dilution = 1 - lengthEffect + (lengthEffect * length) / usualLength;
      const section = { score: 0, block, hasWords: false, isNamed: false, start, end };
      nearest = END;
      for (const [word, own] of positions.entries()) {
        let frequency = own[0] < titleEnd ? (block < 0 ? headingWeight : titleWeight) : 0;
        for (; next[word] < own.length && own[next[word]] < end; next[word]++) {
          const isInHeading = own[next[word]] < headingEnd;
          frequency += isInHeading ? headingWeight : 1 / dilution;
          section.hasWords = true;
          section.isNamed ||= isInHeading;
        }
        if (next[word] < own.length) nearest = Math.min(nearest, own[next[word]]);
        section.score += (words[word].weight * frequency) / (frequency + saturation);
      }
      const place = partitionPoint(best.length, (i) => best[i].score >= section.score);
      if (place < count) best.splice(place, 0, section);
      if (best.length > count) best.pop();
    }
    start = end;
    headingEnd = label.position + label.length;
    block = label.block;
  }
  return best;
}
