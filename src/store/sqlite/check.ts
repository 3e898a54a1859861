import { checkContents, INVARIANTS, MAX_LISTED, type StoredContent } from "../damage.ts";
import type { Connection } from "./connection.ts";

export async function checkFile(c: Connection): Promise<string[]> {
  const structure = c.read(() => c.column<string>(`PRAGMA integrity_check(${MAX_LISTED})`));
  if (structure[0] !== "ok") return structure.map((problem) => `SQLite reports: ${problem.replaceAll("\n", " ")}`);
  const problems = c.read(() =>
    Object.entries(INVARIANTS).flatMap(([what, rows]) => {
      const count = c.value<number>(`SELECT count(*) FROM ${rows}`);
      return count ? [`${count} ${what}`] : [];
    }),
  );
  const sql = `SELECT urls.id AS key, url, document, document_hash AS documentHash, body, body_hash AS bodyHash, texts
               FROM urls JOIN versions ON versions.id = urls.version LEFT JOIN links USING (version)
                 LEFT JOIN documents USING (version) LEFT JOIN bodies USING (version)
               WHERE urls.id > ? ORDER BY urls.id`;
  return [...problems, ...(await checkContents(c.batches<StoredContent & { key: number }>(sql, 0)))];
}
