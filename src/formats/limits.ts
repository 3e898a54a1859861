// The resource limits for one document. docs/documents.md lists them.
import { UnreadableDocumentError } from "../document/document.ts";

export const MIB = 2 ** 20;

export const MAX_FILE_BYTES = 512 * MIB;
/** The total for all parts that are read from an archive. A sheet's XML is about ten times the size of its file. */
export const MAX_UNPACKED_BYTES = 512 * MIB;
const MAX_CHARACTERS = 64_000_000;
const MAX_BLOCKS = 2_000_000;
/** Non-empty cells that an OpenDocument sheet produces through repeat counts. */
export const MAX_REPEATED_CELLS = 5_000_000;

export const MAX_MEMORY_BYTES = 4096 * MIB;

export interface ParseLimits {
  processorMs: number;
  memoryBytes: number;
}

/** The limits grow with the file's size, so a small file that hangs its parser fails soon and a large one is read. */
export function parseLimitsFor(fileBytes: number): ParseLimits {
  return {
    processorMs: Math.min(20_000 + (20_000 * fileBytes) / MIB, 600_000),
    memoryBytes: Math.min(1024 * MIB + 32 * fileBytes, MAX_MEMORY_BYTES),
  };
}

export function checkSize(characters: number, blocks: number): void {
  if (characters > MAX_CHARACTERS)
    throw new UnreadableDocumentError(
      "too-large",
      `it expands to more than ${MAX_CHARACTERS / 1e6} million characters of text`,
    );
  if (blocks > MAX_BLOCKS)
    throw new UnreadableDocumentError("too-large", `it has more than ${MAX_BLOCKS / 1e6} million paragraphs or rows`);
}
