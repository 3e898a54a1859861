// What the build makes of window.ts, phrase.ts and codes.ts in search/, and the source imports as "#kernels".
interface Constant {
  readonly value: number;
}

type Bit = 0 | 1;

/** Its memory never grows. */
export declare const kernels: {
  readonly memory: { readonly buffer: ArrayBuffer };

  readonly ENCODED: Constant;
  readonly ENCODED_BYTES: Constant;
  readonly DECODED: Constant;
  decodeBlock(size: number, previous: number): void;

  readonly WINDOW_SIZE: Constant;
  readonly LENGTHS: Constant;
  readonly PRIORS: Constant;
  readonly DELETED: Constant;
  readonly WORTH: Constant;
  readonly FOUND: Constant;
  readonly CANDIDATES: Constant;
  readonly WITH_ITEM: Constant;
  readonly SCORES: Constant;
  openWindow(from: number, count: number): void;
  isAnyFound(first: number, last: number): Bit;
  findInContent(size: number, least: number): void;
  findInAnchors(size: number, worth: number, takesNew: number): void;
  addFound(
    weight: number,
    floor: number,
    saturation: number,
    others: number,
    threshold: number,
    isItem: number,
    isRequired: number,
  ): void;
  sift(others: number, threshold: number): Bit;
  keepMatches(): number;
  clear(): void;
  forgetFound(): void;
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
  readonly firstStart: { readonly value: number };
  countPhrase(first: number, least: number, needed: number): number;
};
