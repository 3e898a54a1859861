// What one document may cost. docs/documents.md states each of these.
import { Unreadable } from "../document/document.ts";

export const MIB = 2 ** 20;

export const MAX_FILE_BYTES = 512 * MIB;
/** For the parts of an archive that are read, together. A sheet's XML is about ten times its file. */
export const MAX_UNPACKED_BYTES = 512 * MIB;
export const MAX_CHARACTERS = 64_000_000;
export const MAX_BLOCKS = 2_000_000;
/** For filled cells that a sheet only says are there, by a count. */
export const MAX_REPEATED_CELLS = 5_000_000;

export const MAX_MEMORY_BYTES = 4096 * MIB;

export interface Allowance {
  processorMs: number;
  memoryBytes: number;
}

/** Both grow with the file, so that a small one that never ends is stopped soon and a large one is still read. */
export function allowanceFor(fileBytes: number): Allowance {
  return {
    processorMs: Math.min(20_000 + (20_000 * fileBytes) / MIB, 600_000),
    memoryBytes: Math.min(1024 * MIB + 32 * fileBytes, MAX_MEMORY_BYTES),
  };
}

export function checkSize(characters: number, blocks: number): void {
  if (characters > MAX_CHARACTERS)
    throw new Unreadable("too-large", `it expands to more than ${MAX_CHARACTERS / 1e6} million characters of text`);
  if (blocks > MAX_BLOCKS)
    throw new Unreadable("too-large", `it has more than ${MAX_BLOCKS / 1e6} million paragraphs or rows`);
}
