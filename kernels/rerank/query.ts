// The query as the rerank sees it, and where its words are in the page in hand.
import { END } from "../../src/index/postings/format";
import { RUN_HEAD, RUN_IS_EXACT, RUN_LENGTH, RUN_WORD } from "../../src/search/ranking/kernel-layout";
import { List } from "../base/list";
import { copyBytes, Span } from "../base/memory";

/** Positions in rising order. `END` follows the last, so a loop needs no other bound. */
@unmanaged
export class Positions {
  private list: List<i32> = new List<i32>();
  private spare: List<i32> = new List<i32>();

  @inline get first(): usize {
    return this.list.data;
  }

  @inline get isEmpty(): bool {
    return this.list.length === 0;
  }

  clear(): void {
    this.list.length = 0;
    this.list[0] = END;
  }

  /** Merges in the `count` int32 at `start`. */
  add(start: usize, count: i32): void {
    const old = this.list;
    if (old.length === 0) {
      old.reserve(count + 1);
      copyBytes(old.data, start, 4 * count);
      old[count] = END;
      old.length = count;
      return;
    }
    const merged = this.spare;
    merged.length = 0;
    merged.reserve(old.length + count + 1);
    let to = merged.data;
    let known = old.data;
    for (let at = start, end = start + 4 * count; at < end; at += 4) {
      const position = load<i32>(at);
      for (; load<i32>(known) <= position; known += 4) to = append(merged.data, to, load<i32>(known));
      to = append(merged.data, to, position);
    }
    for (; load<i32>(known) !== END; known += 4) to = append(merged.data, to, load<i32>(known));
    store<i32>(to, END);
    merged.length = i32(to - merged.data) >> 2;
    this.list = merged;
    this.spare = old;
  }
}

/** Writes a position unless it is the last one again, and returns where the next goes. */
function append(first: usize, to: usize, position: i32): usize {
  store<i32>(to, position);
  return to > first && load<i32>(to - 4) === position ? to : to + 4;
}

/** The address of the first position from `at` on that is not before `target`. */
export function skipTo(at: usize, target: i32): usize {
  // Four are compared at once. What lies past `END` is ignored, as `END` itself is not before any target.
  let passed = 4;
  while (passed === 4) {
    passed = ctz(~i32x4.bitmask(i32x4.lt_s(v128.load(at), i32x4.splat(target))));
    at += 4 * passed;
  }
  return at;
}

@unmanaged
export class Word {
  readonly positions: Positions = new Positions();
  /** Those of them at which it stands as it was typed. */
  readonly exactPositions: Positions = new Positions();
  /** The addresses of the first of each that a walk through the page has not passed. */
  next: usize = 0;
  nextExact: usize = 0;
  isInTitle: bool = false;

  constructor(
    readonly weight: f64,
    /** How much of the query it is to a label, and how much of that it counts for in another form. */
    readonly share: f64,
    readonly inexactShare: f64,
  ) {}
}

/** Gives each word its positions, from the runs that src/search/ranking/kernel-layout.ts describes. */
export function readRuns(words: List<Word>, runs: Span): void {
  for (let i = 0; i < words.length; i++) {
    words[i].positions.clear();
    words[i].exactPositions.clear();
  }
  for (let run = runs.start; run < runs.end; run += 4 * (RUN_HEAD + load<i32>(run, 4 * RUN_LENGTH))) {
    const word = words[load<i32>(run, 4 * RUN_WORD)];
    const length = load<i32>(run, 4 * RUN_LENGTH);
    word.positions.add(run + 4 * RUN_HEAD, length);
    if (load<i32>(run, 4 * RUN_IS_EXACT)) word.exactPositions.add(run + 4 * RUN_HEAD, length);
  }
}
