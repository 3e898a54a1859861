// Finds one word in a window. A word is a chain of terms: those over anchor text, and then those over the content.
import { BLOCK_SIZE } from "../../src/index/postings/format";
import { COUNTS, MARKS } from "../index/unpack";
import { bodyWorths, greatestPrior, ROUNDING_MARGIN, saturation } from "./columns";
import { foundCount, notePostings } from "./found";
import { FLAGS, firstDoc, IS_CANDIDATE, IS_FOUND, isAnyFlagged, lastDoc } from "./slots";
import { greater, Term } from "./term";

/** As the least frequency, it takes in no slot that is not flagged already. */
const NONE_NEW = Number.POSITIVE_INFINITY;

/** The indexes of the postings of a block that are to be weighed, a byte each. One may be there twice. */
const SELECTED = memory.data(2 * BLOCK_SIZE + 4, 16);
/** For each set of four lanes, the indexes of its members as bytes. */
const LANE_INDEXES = memory.data(4 * 16, 16);
for (let lanes = 0; lanes < 16; lanes++)
  for (let bits = lanes, i = 0; bits !== 0; bits &= bits - 1) store<u8>(LANE_INDEXES + 4 * lanes + i++, ctz(bits));

/** No document in `[from, to]` has a greater frequency. It must be asked of a window before the word is found there. */
export function measureWord(word: Term, from: i32, to: i32): f64 {
  let inContent: f64 = 0;
  let inAnchors: f64 = 0;
  for (let term = word; term.exists; term = term.next) {
    term.measure(from, to);
    if (term.isInAnchors) inAnchors = greater(inAnchors, term.bound);
    else inContent = greater(inContent, term.bound);
  }
  return inContent + inAnchors;
}

/** Finds the word wherever it could lift a document to `threshold`, with `others` more. */
export function findCompetitive(word: Term, weight: f64, floor: f64, others: f64, threshold: f64): void {
  let inContent: f64 = 0;
  for (let term = word; term.exists; term = term.next)
    if (!term.isInAnchors) inContent = greater(inContent, term.bound);
  for (let term = word; term.exists; term = term.next) {
    // The content's terms come later, and look at every slot that anchor text has found.
    const besides = term.isInAnchors ? inContent : 0;
    const hasFound = foundCount > 0;
    for (let block = term.firstBlock, first = firstDoc; reaches(term, block, first); block++) {
      const last = min(lastDoc, term.lastDocOf(block));
      const needed = threshold / greatestPrior(first, last) - others;
      const least = frequencyForScore(weight, floor, needed) - besides;
      const looksAtFound = hasFound && isAnyFlagged(IS_FOUND, first - firstDoc, last - firstDoc);
      findInBlock(term, block, looksAtFound ? IS_FOUND : 0, term.boundOf(block) >= least ? least : NONE_NEW);
      first = last + 1;
    }
  }
}

/** Finds the word in the candidates. */
export function findInCandidates(word: Term): void {
  for (let term = word; term.exists; term = term.next) {
    for (let block = term.firstBlock, first = firstDoc; reaches(term, block, first); block++) {
      const last = min(lastDoc, term.lastDocOf(block));
      if (isAnyFlagged(IS_CANDIDATE, first - firstDoc, last - firstDoc))
        findInBlock(term, block, IS_CANDIDATE, NONE_NEW);
      first = last + 1;
    }
  }
}

/** Whether the block may have documents of the window from `first` on. */
function reaches(term: Term, block: i32, first: i32): bool {
  return first <= lastDoc && block < term.blockCount && term.bound > 0;
}

function frequencyForScore(weight: f64, floor: f64, score: f64): f64 {
  const rest = score - floor;
  return rest <= 0 ? 0 : rest >= weight ? NONE_NEW : (saturation * rest) / (weight - rest);
}

/** Takes the postings of the slots that have `flag`, and those that may have a frequency of `least`. */
function findInBlock(term: Term, block: i32, flag: i32, least: f64): void {
  if (flag === 0 && least === NONE_NEW) return;
  term.decodeDocs(block);
  const start = term.indexOf(firstDoc);
  const end = term.indexOf(lastDoc + 1);
  let count = flag === 0 || least <= 0 ? 0 : selectFlagged(term, start, end, flag);
  if (count === 0 && least === NONE_NEW) return;
  term.decodeCountsAndMarks();
  if (least !== NONE_NEW) count = selectByImpact(term, start, end, f32(least), count);
  notePostings(term, SELECTED, count);
}

/** Selects the postings of the slots that have `flag`, four at a time. */
function selectFlagged(term: Term, start: i32, end: i32, flag: i32): i32 {
  const flags = FLAGS - firstDoc;
  const shift = ctz(flag);
  let count = 0;
  let i = start;
  for (; i + 4 <= end; i += 4) {
    const docs = term.docs + 4 * i;
    const low = (load<u8>(flags + load<i32>(docs)) & flag) + 2 * (load<u8>(flags + load<i32>(docs, 4)) & flag);
    const high = (load<u8>(flags + load<i32>(docs, 8)) & flag) + 2 * (load<u8>(flags + load<i32>(docs, 12)) & flag);
    count = selectLanes(i, (low + 4 * high) >> shift, count);
  }
  for (; i < end; i++) count = selectLanes(i, i32((load<u8>(flags + term.docAt(i)) & flag) !== 0), count);
  return count;
}

/** Appends those of the four indexes from `first` on that have a bit in `lanes`. Returns the new count. */
function selectLanes(first: i32, lanes: i32, count: i32): i32 {
  store<u32>(count, load<u32>(4 * lanes, LANE_INDEXES) + first * 0x01010101, SELECTED);
  return count + popcnt(lanes);
}

/**
 * Appends the postings whose impact reaches `least`, four at a time. An impact is a float32 that is no less than the
 * frequency, and takes one product. A posting with marks has none, and is always taken.
 */
function selectByImpact(term: Term, start: i32, end: i32, least: f32, before: i32): i32 {
  const leasts = f32x4.splat(least);
  const anchorWorths = f32x4.splat(f32(term.factor * ROUNDING_MARGIN));
  const isInAnchors = term.isInAnchors;
  let count = before;
  let i = start;
  for (; i + 4 <= end; i += 4) {
    const postings = term.docs + 4 * i;
    const counts = f32x4.convert_i32x4_s(i32x4.add(v128.load(postings, COUNTS), i32x4.splat(1)));
    const impacts = f32x4.mul(counts, isInAnchors ? anchorWorths : bodyWorthsOf(postings));
    const hasMarks = i32x4.gt_s(v128.load(postings, MARKS), i32x4.splat(0));
    count = selectLanes(i, i32x4.bitmask(v128.or(f32x4.ge(impacts, leasts), hasMarks)), count);
  }
  for (; i < end; i++) store<u8>(count++, i, SELECTED);
  return count;
}

/** Of the four documents at this address. */
function bodyWorthsOf(docs: usize): v128 {
  const column = bodyWorths;
  let lanes = v128.load32_zero(column + 4 * load<i32>(docs));
  lanes = v128.load32_lane(column + 4 * load<i32>(docs, 4), lanes, 1);
  lanes = v128.load32_lane(column + 4 * load<i32>(docs, 8), lanes, 2);
  return v128.load32_lane(column + 4 * load<i32>(docs, 12), lanes, 3);
}
