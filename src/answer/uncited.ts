import type { Answer, Citation } from "./types.ts";

/** The next best passages: those that were retrieved, and that the answer does not cite. */
export function uncitedPassages({ passages, citations }: Answer): Citation[] {
  return passages.filter((passage) => !citations.includes(passage));
}
