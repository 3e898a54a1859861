import type { getDocumentProxy } from "unpdf";
import type { Line } from "./lines.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface Bookmark {
  title: string;
  dest: string | unknown[] | null;
  items: Bookmark[];
}

const MAX_HEADING_LINES = 3;
/** Numbering that a heading has and its bookmark may lack: "2.1", "Chapter 4", "Appendix B". */
const NUMBERING = /^(?:(?:\p{L}+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:)]?\s+)(?=\S)/u;

/** Sets the `level` of each line that matches a bookmark to the bookmark's depth. Returns whether any matched. */
export async function markOutline(pdf: Pdf, pages: readonly Line[][]): Promise<boolean> {
  const runsOfPage = new Map<number, Map<string, Line[]>>();
  let hasMarked = false;
  const visit = async (bookmarks: readonly Bookmark[], level: number): Promise<void> => {
    for (const { title, dest, items } of bookmarks) {
      const page = await pageOf(pdf, dest).catch(() => -1);
      const runs = runsOfPage.get(page) ?? runsOf(pages[page] ?? []);
      runsOfPage.set(page, runs);
      const [run = []] = keysOf(title)
        .map((key) => runs.get(key))
        .filter(Boolean);
      for (const line of run) {
        line.level ??= level;
        hasMarked = true;
      }
      await visit(items, level + 1);
    }
  };
  // The text is worth having even if the outline is broken.
  await visit((await pdf.getOutline().catch(() => null)) ?? [], 1);
  return hasMarked;
}

async function pageOf(pdf: Pdf, dest: Bookmark["dest"]): Promise<number> {
  const [target] = (typeof dest === "string" ? await pdf.getDestination(dest) : dest) ?? [];
  return typeof target === "number" ? target : pdf.getPageIndex(target);
}

/** Indexes each run of a few consecutive lines by its text. If two have the same text, the larger font wins. */
function runsOf(lines: readonly Line[]): Map<string, Line[]> {
  const runs = new Map<string, Line[]>();
  for (const [first, { size }] of lines.entries()) {
    for (let last = first; last < first + MAX_HEADING_LINES && lines[last]?.size === size; last++) {
      const run = lines.slice(first, last + 1);
      for (const key of keysOf(run.map(({ text }) => text).join(" ")))
        if (size > (runs.get(key)?.[0].size ?? 0)) runs.set(key, run);
    }
  }
  return runs;
}

/** Lookup keys with and without the numbering, since the "R" of "R packages" looks like an appendix's letter. */
function keysOf(text: string): string[] {
  return [text, text.trim().replace(NUMBERING, "")]
    .map((one) =>
      one
        .normalize("NFKC")
        .toLowerCase()
        .replace(/[^\p{L}\p{N}]+/gu, ""),
    )
    .filter((key) => key !== "");
}
