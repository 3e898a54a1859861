// A page's sections, each scored as if it were a short page under the same title. A long page then loses nothing by length.

import { partitionPoint } from "../../base/collections.ts";
import { DEFINITION_LABEL, HEADING_LABEL, LEAD_LABEL, TITLE_LABEL } from "../../index/outline.ts";
import { END } from "../../index/postings/format.ts";
import type { QueryWord } from "../query/clauses.ts";
import type { MatchEvidence } from "../searcher.ts";
import { TUNING } from "../tuning.ts";

export interface SectionMatch {
  /** By BM25, with the query's own weights. */
  score: number;
  /** The block of its heading or term, or -1 for the text before the first. */
  block: number;
  /** Whether its heading or term has one of the words. */
  isNamed: boolean;
  start: number;
  end: number;
}

const SECTION_STARTS = [HEADING_LABEL, DEFINITION_LABEL, LEAD_LABEL];

/** The sections that have any of the words, the best first. */
export function bestSections(
  words: readonly QueryWord[],
  { outline, positions }: MatchEvidence,
  count: number,
): SectionMatch[] {
  const { usualLength, lengthEffect, headingWeight, titleWeight, saturation } = TUNING.sections;
  const best: SectionMatch[] = [];
  const label = outline.labels();
  const titleEnd = label.next() && label.kind === TITLE_LABEL ? label.position + label.length : 0;
  const next = positions.map((own) => partitionPoint(own.length, (i) => own[i] < outline.firstShown));
  let [start, headingEnd, block] = [outline.firstShown, 0, -1];
  for (let nearest = 0; nearest !== END; ) {
    const hasMore = label.next();
    if (hasMore && !SECTION_STARTS.includes(label.kind)) continue;
    const end = hasMore ? label.position : END;
    if (nearest < end) {
      const length = (hasMore ? end : Math.max(start, outline.lastCheckpoint) + usualLength / 2) - start;
      const dilution = 1 - lengthEffect + (lengthEffect * length) / usualLength;
      let [score, found] = [0, 0];
      const isNamed = positions.some((own, word) => own[next[word]] < headingEnd);
      nearest = END;
      for (let word = 0; word < words.length; word++) {
        const own = positions[word];
        let frequency = own[0] < titleEnd ? titleWeight : 0;
        for (; next[word] < own.length && own[next[word]] < end; next[word]++, found++)
          frequency += own[next[word]] < headingEnd ? headingWeight : 1 / dilution;
        if (next[word] < own.length) nearest = Math.min(nearest, own[next[word]]);
        score += (words[word].weight * frequency) / (frequency + saturation);
      }
      if (found > 0 && (best.length < count || score > best[count - 1].score)) {
        best.splice(
          partitionPoint(best.length, (i) => best[i].score >= score),
          0,
          { score, block, isNamed, start, end },
        );
        best.length = Math.min(best.length, count);
      }
    }
    [start, headingEnd, block] = [end, label.position + label.length, label.block];
  }
  return best;
}
