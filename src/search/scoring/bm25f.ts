// BM25F (Robertson, Zaragoza and Taylor, 2004): weigh a word's count in each field, add up, and saturate the sum once.
import { TUNING } from "../tuning.ts";

export function inverseFrequency(docFrequency: number, docCount: number): number {
  return Math.log(1 + (docCount - docFrequency + 0.5) / (docFrequency + 0.5));
}

/** A clause's score is `floor` for being there, and up to `weight` more for its frequency. */
export interface ClauseWeight {
  weight: number;
  floor: number;
}

/** Adding this and taking it away rounds a score to 36 binary places. Then a sum of scores is the same in any order. */
const ROUNDER = 2 ** 16;

export function clauseScore({ weight, floor }: ClauseWeight, frequency: number): number {
  return frequency > 0 ? floor + (weight * frequency) / (frequency + TUNING.saturation) + ROUNDER - ROUNDER : 0;
}

/** No lower frequency earns `score`. */
export function frequencyForScore({ weight, floor }: ClauseWeight, score: number): number {
  const rest = score - floor;
  return rest <= 0 ? 0 : rest >= weight ? Number.POSITIVE_INFINITY : (TUNING.saturation * rest) / (weight - rest);
}

export function qualityFactor(quality: number): number {
  return quality / 255;
}

export function popularityFactor(popularity: number): number {
  return 1 + (TUNING.popularity * popularity) / 255;
}

/** A factor, and not a term of the sum, so that it counts the same beside a common word as beside a rare one. */
export function priorOf(quality: number, popularity: number): number {
  return qualityFactor(quality) * popularityFactor(popularity);
}
