// The window kernel's memory. At the bottom are the columns of one snapshot's segments, which stay from one search to the
// next. Above them are the terms of the search in hand. Searches never interleave, so they all share it.
import { windowKernel } from "#kernels";
import type { DocSet } from "../../index/doc-set.ts";
import { DECODED, type PostingList } from "../../index/postings/posting-list.ts";
import type { IndexSnapshot, SegmentView } from "../snapshot.ts";
import { TUNING } from "../tuning.ts";
import { KernelMemory } from "./kernel-memory.ts";
import { PRIOR_RUN_BITS, TERM_DECODED, TERM_POSTINGS } from "./window-layout.ts";

const { openSegment, deriveColumns, openTerm, markDocs } = windowKernel;
const FREE = windowKernel.FREE.value;

export const windowMemory = new KernelMemory(windowKernel.memory, FREE);

/** The addresses that kernels/search/columns.ts describes. */
type ColumnAddresses = Record<"lengths" | "worths" | "bodyWorths" | "priors" | "priorCeilings", number>;

/** It has one entry, which does not keep its snapshot alive. The addresses are by the segments' ordinals. */
let resident = new WeakMap<IndexSnapshot, ColumnAddresses[]>();
let columnsEnd = FREE;

/** Has the kernel score this segment from now on. The terms that were loaded before are void. */
export function enterSegment(snapshot: IndexSnapshot, view: SegmentView): void {
  let segments = resident.get(snapshot.whole);
  if (!segments) {
    segments = [];
    resident = new WeakMap([[snapshot.whole, segments]]);
    columnsEnd = FREE;
  }
  windowMemory.top = columnsEnd;
  const isNew = segments[view.ordinal] === undefined;
  segments[view.ordinal] ??= copyColumns(view);
  columnsEnd = windowMemory.top;
  const { lengths, worths, bodyWorths, priors, priorCeilings } = segments[view.ordinal];
  // These differ from one visitor to the next.
  const deleted = windowMemory.copyIn(view.segment.deleted.bits);
  openSegment(lengths, worths, bodyWorths, priors, priorCeilings, deleted, TUNING.saturation);
  if (isNew) deriveColumns(view.docCount);
}

function copyColumns({ weigher, priors, docCount }: SegmentView): ColumnAddresses {
  return {
    lengths: windowMemory.copyIn(weigher.lengths),
    worths: windowMemory.copyIn(weigher.worth),
    bodyWorths: windowMemory.allocate(4 * docCount),
    priors: windowMemory.copyIn(priors.values),
    priorCeilings: windowMemory.allocate(4 * ((docCount >> PRIOR_RUN_BITS) + 1)),
  };
}

/** Returns the term's address. kernels/search/term.ts says what `factor` is. `next` is another term of its word, or 0. */
export function loadTerm(list: PostingList, factor: number, isInAnchors: boolean, next: number): number {
  const blocks = list.blockCount > 1 ? list.skipsAndBlocks() : undefined;
  const term = windowMemory.allocate(TERM_POSTINGS + (blocks?.length ?? 0));
  if (blocks) {
    windowMemory.bytes.set(blocks, term + TERM_POSTINGS);
  } else {
    list.decode(0, DECODED);
    windowMemory.ints.set(DECODED, (term + TERM_DECODED) >> 2);
  }
  openTerm(term, list.docFrequency, factor, Number(isInAnchors), next);
  return term;
}

/** Adds the documents of all the lists to `docs`. It decodes nothing else of them. */
export function addDocsOf(lists: Iterable<PostingList>, docs: DocSet): void {
  const bottom = windowMemory.top;
  const set = windowMemory.copyIn(docs.words);
  const afterSet = windowMemory.top;
  for (const list of lists) {
    markDocs(loadTerm(list, 0, false, 0), set);
    windowMemory.top = afterSet;
  }
  docs.words.set(windowMemory.ints.subarray(set >> 2, afterSet >> 2));
  windowMemory.top = bottom;
}
