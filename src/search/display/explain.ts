import { countIn } from "../../index/fields.ts";
import type { Lexicon } from "../lexicon.ts";
import type { Plan, QueryWord } from "../query/clauses.ts";
import { wordsOf } from "../ranking/evidence.ts";
import { BONUS_NAMES, type Ranked } from "../ranking/rerank.ts";
import { popularityFactor, qualityFactor } from "../scoring/bm25f.ts";
import type { Explanation } from "../types.ts";

const FIELD_NAMES = ["body", "title", "heading", "definition", "url"];

export function explain(lexicon: Lexicon, plan: Plan, hit: Ranked): Explanation {
  const { view, doc, judgement } = hit;
  const bonuses = judgement.bonuses.flatMap((value, i) =>
    hit.isReranked && value > 0 ? [[BONUS_NAMES[i], value]] : [],
  );
  return {
    ...(hit.isPinned && { pinned: true }),
    parts: { bm25f: hit.firstScore / view.priors.values[doc], ...Object.fromEntries(bonuses) },
    factors: {
      pageRank: popularityFactor(view.segment.reputation?.popularity[doc] ?? 0),
      quality: qualityFactor(view.segment.content.columns.qualities[doc]),
      diversity: hit.diversity,
    },
    words: wordsOf(plan).map((word, i) => {
      return {
        word: word.text,
        weight: word.weight,
        fields: countsOf(lexicon, word, hit),
        positions: [...judgement.evidence.positions[i]],
      };
    }),
  };
}

function countsOf(lexicon: Lexicon, { text, form, forms }: QueryWord, { view, doc }: Ranked): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const cursor of lexicon.entriesIn(view, forms).map((entry) => entry.cursor())) {
    if (cursor.seek(doc) !== doc) continue;
    for (const [field, name] of FIELD_NAMES.entries()) {
      const count = countIn(field, cursor.count, cursor.marks);
      if (count > 0) counts[name] = (counts[name] ?? 0) + count;
    }
  }
  const stems = lexicon.snapshot.stemTermsOf(text, form);
  for (const term of [form, ...stems]) {
    const cursor = lexicon.anchorEntries(term)[view.ordinal]?.cursor();
    if (cursor?.seek(doc) === doc) counts.anchor = Math.max(counts.anchor ?? 0, cursor.count);
  }
  return counts;
}
