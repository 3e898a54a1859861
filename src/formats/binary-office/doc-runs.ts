// The formatting of Word's text, which lies in pages of 512 bytes ([MS-DOC] 2.9.33 "ChpxFkp" and 2.9.174 "PapxFkp").
import { unlessDamaged } from "./bounds.ts";
import type { DocFile } from "./doc-file.ts";
import { type Modifiers, readModifiers } from "./doc-modifiers.ts";

const PAGE_BYTES = 512;
/** Where Word 6 counts its pages. It may list only the first of them, and the rest then follow the last listed. */
const WORD_6_PAGE_COUNTS = { characterPages: 0x18e, paragraphPages: 0x190 };

type Kind = keyof typeof WORD_6_PAGE_COUNTS;

/** A run of characters or a paragraph, which ends before the offset `end` of the main stream. */
interface Run {
  end: number;
  modifiers: Modifiers;
}

export class FormattedRuns {
  readonly #runs: Run[];

  constructor(file: DocFile, kind: Kind) {
    this.#runs = [...pageNumbers(file, kind)]
      .map((number) => file.main.subarray(number * PAGE_BYTES, (number + 1) * PAGE_BYTES))
      .flatMap((page) => unlessDamaged(() => runsOfPage(page, kind, file)) ?? [])
      .sort((a, b) => a.end - b.end);
  }

  /** The run that has the byte at `offset`. */
  at(offset: number): Run {
    let [low, high] = [0, this.#runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#runs[middle].end > offset) high = middle;
      else low = middle + 1;
    }
    return this.#runs[low] ?? { end: Number.POSITIVE_INFINITY, modifiers: {} };
  }
}

/** The list has an offset for each page and one more, and then the pages' numbers. */
function pageNumbers(file: DocFile, kind: Kind): Set<number> {
  const list = file.part(kind);
  const numberBytes = file.isWord6 ? 2 : 4;
  const count = Math.floor((list.length - 4) / (4 + numberBytes));
  const numbers = Array.from({ length: count }, (_, i) =>
    list.readUIntLE(4 * (count + 1) + i * numberBytes, numberBytes),
  );
  const total = file.isWord6 && count > 0 ? file.main.readUInt16LE(WORD_6_PAGE_COUNTS[kind]) : 0;
  while (numbers.length < total) numbers.push(numbers[numbers.length - 1] + 1);
  return new Set(numbers.filter((number) => (number + 1) * PAGE_BYTES <= file.main.length));
}

/** A page has the runs' bounds, then an entry for each that starts with half its modifiers' offset, and last a count. */
function runsOfPage(page: Buffer, kind: Kind, file: DocFile): Run[] {
  const count = page[PAGE_BYTES - 1];
  const entryBytes = kind === "characterPages" ? 1 : file.isWord6 ? 7 : 13;
  return Array.from({ length: count }, (_, i) => {
    const end = page.readUInt32LE(4 * (i + 1));
    const at = 2 * page.readUInt8(4 * (count + 1) + i * entryBytes);
    if (at === 0) return { end, modifiers: {} };
    if (kind === "characterPages")
      return { end, modifiers: readModifiers(page.subarray(at + 1, at + 1 + page[at]), file) };
    // A paragraph's length counts pairs of bytes. Since Word 97 it includes itself, or else follows a zero.
    const start = page[at] === 0 ? at + 2 : at + 1;
    const length = 2 * page[start - 1] - (page[at] === 0 || file.isWord6 ? 0 : 1);
    const modifiers = readModifiers(page.subarray(start + 2, start + length), file);
    return { end, modifiers: { style: page.readUInt16LE(start), ...modifiers } };
  });
}
