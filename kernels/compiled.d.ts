// What the build makes of window.ts, phrase.ts and codes.ts in search/, and the source imports as "#kernels".
interface Constant {
  readonly value: number;
}

type Bit = 0 | 1;

/** Its memory never grows. */
export declare const blockKernel: {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly ENCODED: Constant;
  readonly ENCODED_BYTES: Constant;
  readonly DECODED: Constant;
  decodeBlock(size: number, previous: number): void;
};

/** Its memory grows, which empties every view of that. */
export declare const windowKernel: {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
  readonly FREE: Constant;

  openSegment(
    lengths: number,
    worths: number,
    bodyWorths: number,
    priors: number,
    priorCeilings: number,
    deleted: number,
    saturation: number,
  ): void;
  deriveColumns(docCount: number): void;
  greatestPrior(from: number, to: number): number;

  openTerm(term: number, docFrequency: number, factor: number, isInAnchors: number, next: number): void;
  markDocs(term: number, set: number): void;

  readonly CANDIDATES: Constant;
  readonly HIT_DOCS: Constant;
  readonly HIT_SCORES: Constant;
  openWindow(from: number, to: number): void;
  add(slot: number, score: number, isItem: Bit): void;
  drop(slot: number): void;
  sift(others: number, threshold: number): number;
  sortCandidates(): number;
  collect(least: number): number;
  countMatches(): number;

  measureWord(word: number, from: number, to: number): number;
  findCompetitive(word: number, weight: number, floor: number, others: number, threshold: number): void;
  findInCandidates(word: number): void;
  scoreFound(weight: number, floor: number): void;
  addFound(others: number, threshold: number, isItem: Bit, isRequired: Bit): void;
};

/** Its memory never grows. */
export declare const codeKernel: {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly PLANES: Constant;
  readonly CODES: Constant;
  readonly CODES_BYTES: Constant;
  readonly SCORES: Constant;
  scoreCodes(count: number, size: number): void;
};

/** A module of its own, as its memory grows, which empties every view of that. */
export declare const phraseKernel: {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
  readonly FREE: Constant;
  readonly LENGTHS: Constant;
  readonly firstStart: { readonly value: number };
  findPhrase(first: number, last: number): number;
  countPhrase(first: number, least: number, needed: number): number;
};
