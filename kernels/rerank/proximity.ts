// How near to each other a page has the words of the query.
import { END } from "../../src/index/postings/format";
import { List } from "../base/list";
import { Positions, skipTo, Word } from "./query";
import { halfCloseness, maxDistance } from "./tuning";

/** Two neighbours in the query. Beside an OR or a synonym, a side has a word for each choice. */
@unmanaged
export class Pair {
  readonly firsts: List<Word> = new List<Word>(1);
  readonly seconds: List<Word> = new List<Word>(1);

  constructor(readonly weight: f64) {}
}

/** From 0 to 1: how often, and how closely, the query's neighbouring words are neighbours in the page. */
export function proximityOf(pairs: List<Pair>): f64 {
  let earned: f64 = 0;
  let possible: f64 = 0;
  for (let i = 0; i < pairs.length; i++) {
    const pair = pairs[i];
    let closeness: f64 = 0;
    for (let first = 0; first < pair.firsts.length; first++)
      for (let second = 0; second < pair.seconds.length && !pair.firsts[first].positions.isEmpty; second++)
        closeness = max(closeness, closenessOf(pair.firsts[first].positions, pair.seconds[second].positions));
    earned += (pair.weight * closeness) / (closeness + halfCloseness);
    possible += pair.weight;
  }
  return possible > 0 ? earned / possible : 0;
}

/** Adds up 1 / distance² between each `second` and the nearest `first`. The wrong order counts as one step further. */
function closenessOf(first: Positions, second: Positions): f64 {
  let closeness: f64 = 0;
  for (let at = second.first, after = first.first; load<i32>(at) !== END; at += 4) {
    const position = load<i32>(at);
    after = skipTo(after, position + 1);
    const behind = after > first.first ? max(1, position - load<i32>(after - 4)) : END;
    const distance = min(behind, load<i32>(after) - position + 1);
    if (distance <= maxDistance) closeness += 1 / f64(distance * distance);
  }
  return closeness;
}

/** Finds the longest run of the query's pairs that a page has word for word. */
@unmanaged
export class VerbatimMatcher {
  /** For each run that ends with the last pair, its last word's position and how many pairs it has. `END` follows. */
  private runs: List<i32> = new List<i32>();
  private spare: List<i32> = new List<i32>();

  /** From 0 to 1: how much of the query that is, beyond the two words that `proximityOf` judges. */
  shareOf(pairs: List<Pair>): f64 {
    if (pairs.length < 2) return 0;
    let longest = 0;
    this.runs[0] = END;
    for (let i = 0; i < pairs.length; i++)
      longest = max(longest, this.extend(pairs[i].firsts[0].positions, pairs[i].seconds[0].positions));
    return f64(max(0, longest - 1)) / (pairs.length - 1);
  }

  /** Returns the length of the longest run that ends with this pair. */
  private extend(first: Positions, second: Positions): i32 {
    const before = this.runs;
    const runs = this.spare;
    let longest = 0;
    runs.length = 0;
    for (let at = second.first, previous = first.first, run = 0; load<i32>(at) !== END; at += 4) {
      const wanted = load<i32>(at) - 1;
      previous = skipTo(previous, wanted);
      if (load<i32>(previous) === END) break;
      if (load<i32>(previous) !== wanted) continue;
      while (before[run] < wanted) run += 2;
      const length = 1 + (before[run] === wanted ? before[run + 1] : 0);
      runs.push(wanted + 1);
      runs.push(length);
      longest = max(longest, length);
    }
    runs.push(END);
    this.runs = runs;
    this.spare = before;
    return longest;
  }
}
