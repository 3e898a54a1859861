import { messageOf } from "../../base/errors.ts";
import { decompressBody } from "../../extract/body.ts";
import { decodeLinkTexts } from "../../extract/links.ts";
import { digestOf } from "../../extract/packed-document.ts";
import type { Connection } from "./connection.ts";

const MAX_LISTED = 10;

/** Queries that count rows which should not exist, by what such rows are. */
const INVARIANTS: Record<string, string> = {
  "pages have no stored text":
    "pages LEFT JOIN urls USING (id) LEFT JOIN documents USING (version) WHERE documents.version IS NULL",
  "pages belong to no source": "pages WHERE NOT EXISTS (SELECT 1 FROM entries WHERE url = id AND held > 0)",
  "entries hold a page that is missing": "entries WHERE held > 0 AND url NOT IN (SELECT id FROM pages)",
  "entries name a URL or source that is missing":
    "entries WHERE url NOT IN (SELECT id FROM urls) OR source NOT IN (SELECT id FROM sources)",
  "old versions are missing":
    "pages WHERE previous_version IS NOT NULL AND previous_version NOT IN (SELECT id FROM versions)",
  "stored responses belong to no URL": `versions WHERE id NOT IN (SELECT version FROM urls WHERE version IS NOT NULL)
    AND id NOT IN (SELECT previous_version FROM pages WHERE previous_version IS NOT NULL)`,
};

interface ContentRow {
  key: number;
  url: string;
  document: Uint8Array | null;
  documentHash: string | null;
  body: Uint8Array | null;
  bodyHash: string;
  texts: Uint8Array;
}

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
  for await (const rows of c.batches<ContentRow>(sql, 0)) {
    for (const row of rows) {
      const fault = faultOf(row);
      if (fault && problems.push(`what is stored of ${row.url} is damaged: ${fault}`) >= MAX_LISTED) return problems;
    }
  }
  return problems;
}

// SQLite checks its own structure, and not the bytes in a blob.
function faultOf({ document, documentHash, body, bodyHash, texts }: ContentRow): string | null {
  try {
    if (document && digestOf(document) !== documentHash) return "its text does not match its checksum";
    if (body && digestOf(decompressBody(body)) !== bodyHash) return "its body does not match its checksum";
    decodeLinkTexts(texts);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}
