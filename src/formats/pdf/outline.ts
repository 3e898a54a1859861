import type { getDocumentProxy } from "unpdf";
import type { Line } from "./lines.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface Bookmark {
  title: string;
  dest: string | unknown[] | null;
  items: Bookmark[];
}

const MAX_HEADING_LINES = 3;
/** What a heading has before the words that its bookmark repeats: "2.1", "Chapter 4", "Appendix B". */
const NUMBERING = /^(?:(?:\p{L}+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:)]?\s+)(?=\S)/u;

/** Gives each line that a bookmark names the bookmark's depth for a level. Says whether there was any. */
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

/** Each few lines in a row, by their words. Of two with the same words, the larger is the heading. */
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

/** With and without its numbering, since the "R" of "R packages" looks like that of an appendix. */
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
