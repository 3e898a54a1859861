import { hashText } from "../../base/hash.ts";

const STEPS_PER_DOUBLING = 4;

/** What a file is made of, and is never cut within. */
export interface Row {
  /** It names the row whatever else changes, as a word or a URL does. */
  identity: string;
  size: number;
}

/** The size for files of which `total` bytes should make about `mostFiles` at most. A small edit seldom changes it. */
export function fileSizeFor(total: number, least: number, mostFiles: number): number {
  const steps = Math.ceil(STEPS_PER_DOUBLING * Math.log2(Math.max(1, total / mostFiles / least)));
  return Math.round(least * 2 ** (steps / STEPS_PER_DOUBLING));
}

/**
 * Groups rows into files of about `fileSize` bytes. As in content-defined chunking, a row's hash decides whether a file
 * ends after it. So a row that grows or is added changes its own file, and does not shift all those that follow.
 */
export function* partition<Item extends Row>(rows: Iterable<Item>, fileSize: number): Generator<Item[]> {
  const half = fileSize / 2;
  let group: Item[] = [];
  let size = 0;
  for (const row of rows) {
    // Those who want a small row should not have to download a large one.
    if (row.size > fileSize && group.length > 0) {
      yield group;
      [group, size] = [[], 0];
    }
    group.push(row);
    size += row.size;
    if (size >= half && hashText(row.identity) / 2 ** 32 < row.size / half) {
      yield group;
      [group, size] = [[], 0];
    }
  }
  if (group.length > 0) yield group;
}
