import { formsOf } from "../analysis/tokens.ts";
import { entryOf } from "../base/collections.ts";
import type { Reader } from "../reader/reader.ts";
import { isPlainTables, SqliteExportWriter } from "../storage/sqlite/plain-tables.ts";
import { type FileExport, writeWhole } from "./whole-file.ts";

interface TablesSummary {
  pages: number;
  /** Distinct ones. */
  words: number;
  locations: number;
  links: number;
}

/** Writes the searchable pages' words, and the links between those pages, as plain SQLite tables. */
export async function exportTables(reader: Reader, target: FileExport): Promise<TablesSummary> {
  const { signal } = target;
  const captures = await reader.captures();
  return writeWhole(target, isPlainTables, captures, async (partial) => {
    const tables = new SqliteExportWriter(partial);
    try {
      const ids = new Map<string, number>();
      let locations = 0;
      for await (const { url, title, text, rank } of reader.pages()) {
        signal.throwIfAborted();
        const words = formsOf(`${title}\n${text}`);
        ids.set(url, tables.addPage(url, title, rank, words));
        locations += words.length;
      }
      let links = 0;
      // A page's links come together.
      let current = { from: 0, linkByTarget: new Map<number, number>() };
      for await (const link of reader.links()) {
        signal.throwIfAborted();
        const [from, to] = [ids.get(link.from), ids.get(captures.destinationOf(link.to))];
        if (from === undefined || to === undefined || from === to) continue;
        if (from !== current.from) current = { from, linkByTarget: new Map() };
        const id = entryOf(current.linkByTarget, to, () => tables.addLink(from, to));
        tables.addLinkWords(id, formsOf(link.text));
        links = Math.max(links, id);
      }
      tables.finish();
      return { pages: ids.size, words: tables.wordCount, locations, links };
    } finally {
      tables.close();
    }
  });
}
