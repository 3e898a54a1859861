import { sumOf } from "../../base/collections.ts";
import { countIn } from "../../index/fields.ts";
import { type Plan, wordsOf } from "../query/clauses.ts";
import { BONUS_NAMES, type Ranked } from "../ranking/rerank.ts";
import { popularityFactor, qualityFactor } from "../scoring/bm25f.ts";
import type { Searcher } from "../searcher.ts";
import type { Explanation } from "../types.ts";

const FIELD_NAMES = ["body", "title", "heading", "definition", "url"];

export function explainScore(searcher: Searcher, plan: Plan, hit: Ranked): Explanation {
  const { match, page, judgement } = hit;
  const bonuses = judgement.bonuses.flatMap((value, i) =>
    hit.isReranked && value > 0 ? [[BONUS_NAMES[i], value]] : [],
  );
  return {
    ...(hit.isPinned && { pinned: true }),
    parts: { bm25f: match.score / page.prior, ...Object.fromEntries(bonuses) },
    factors: {
      pageRank: popularityFactor(page.popularity),
      quality: qualityFactor(page.quality),
      diversity: hit.diversity,
    },
    words: wordsOf(plan).map((word, i) => {
      return {
        word: word.text,
        weight: word.weight,
        fields: countsByField(searcher.occurrencesOf(word, match)),
        positions: [...judgement.evidence.positions[i]],
      };
    }),
  };
}

function countsByField({ inContent, inAnchors }: ReturnType<Searcher["occurrencesOf"]>): Record<string, number> {
  const counts = FIELD_NAMES.map((name, field): [string, number] => [
    name,
    sumOf(inContent, ({ count, marks }) => countIn(field, count, marks)),
  ]);
  return Object.fromEntries([...counts, ["anchor", inAnchors] as const].filter(([, count]) => count > 0));
}
