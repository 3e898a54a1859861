// The kernel that finds where a query's words stand in a page. src/search/ranking/page-analyser.ts is its host.
import { NAME_HASHES } from "../src/index/outline-format";
import { IS_WHOLE_TITLE, PROXIMITY, RESULT_FIELDS, SECTION_COUNT, VERBATIM } from "../src/search/ranking/kernel-layout";
import { List, zeros } from "./base/list";
import { Span } from "./base/memory";
import { LabelMatcher } from "./rerank/labels";
import { readLabels } from "./rerank/outline";
import { Pair, proximityOf, VerbatimMatcher } from "./rerank/proximity";
import { readRuns, Word } from "./rerank/query";
import { SectionScorer } from "./rerank/sections";
import { loadTuning } from "./rerank/tuning";

export { allocate, reset } from "./base/memory";

let words!: List<Word>;
let pairs!: List<Pair>;
let labels!: List<v128>;
let results!: List<f64>;
let labelMatcher!: LabelMatcher;
let sectionScorer!: SectionScorer;
let verbatimMatcher!: VerbatimMatcher;

/** Returns the address of the results, which each page overwrites. */
export function startQuery(isOperator: bool): usize {
  loadTuning();
  words = new List<Word>();
  pairs = new List<Pair>();
  labels = new List<v128>(256);
  results = zeros<f64>(RESULT_FIELDS);
  labelMatcher = new LabelMatcher(words, isOperator, results);
  labelMatcher.nameHashes.extendTo(NAME_HASHES + 1);
  sectionScorer = new SectionScorer(words, results);
  verbatimMatcher = new VerbatimMatcher();
  return results.data;
}

export function addWord(weight: f64, share: f64, inexactShare: f64): void {
  words.push(new Word(weight, share, inexactShare));
}

export function addNameHash(hash: i32): void {
  labelMatcher.nameHashes[hash] = true;
}

export function addPair(weight: f64): void {
  pairs.push(new Pair(weight));
}

export function addToPair(word: i32, isFirst: bool): void {
  (isFirst ? pairs.last.firsts : pairs.last.seconds).push(words[word]);
}

export function analyse(runs: Span, encodedLabels: Span, firstShown: i32, lastCheckpoint: i32, siteWord: i32): void {
  readRuns(words, runs);
  readLabels(encodedLabels, labels);
  results[IS_WHOLE_TITLE] = f64(labelMatcher.match(labels, siteWord));
  results[SECTION_COUNT] = sectionScorer.score(labels, firstShown, lastCheckpoint);
  results[PROXIMITY] = proximityOf(pairs);
  results[VERBATIM] = verbatimMatcher.shareOf(pairs);
}
