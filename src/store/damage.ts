import { messageOf } from "../base/errors.ts";
import { decompressBody } from "../extract/body.ts";
import { decodeLinkTexts } from "../extract/links.ts";
import { digestOf } from "../extract/packed-document.ts";

export const MAX_LISTED = 10;

/** The rows that should not exist, by what they are. Every store has these tables, and reads this SQL. */
export const INVARIANTS: Record<string, string> = {
  "pages have no stored text":
    "pages LEFT JOIN urls USING (id) LEFT JOIN documents USING (version) WHERE documents.version IS NULL",
  "pages belong to no source": "pages WHERE NOT EXISTS (SELECT 1 FROM entries WHERE url = id AND held > 0)",
  "entries hold a page that is missing": "entries LEFT JOIN pages ON id = url WHERE held > 0 AND id IS NULL",
  "entries name a URL or source that is missing": `entries LEFT JOIN urls ON urls.id = entries.url
    LEFT JOIN sources ON sources.id = source WHERE urls.id IS NULL OR sources.id IS NULL`,
  "old versions are missing": `pages LEFT JOIN versions ON versions.id = previous_version
    WHERE previous_version IS NOT NULL AND versions.id IS NULL`,
  "stored responses belong to no URL":
    "(SELECT id FROM versions EXCEPT SELECT version FROM urls EXCEPT SELECT previous_version FROM pages) AS strays",
};

export interface StoredContent {
  url: string;
  document: Uint8Array | null;
  documentHash: string | null;
  body: Uint8Array | null;
  bodyHash: string;
  texts: Uint8Array;
}

export async function checkContents(batches: AsyncIterable<readonly StoredContent[]>): Promise<string[]> {
  const problems: string[] = [];
  for await (const rows of batches) {
    for (const row of rows) {
      const fault = faultOf(row);
      if (fault && problems.push(`what is stored of ${row.url} is damaged: ${fault}`) >= MAX_LISTED) return problems;
    }
  }
  return problems;
}

// A database checks its own structure, and not the bytes in a blob.
function faultOf({ document, documentHash, body, bodyHash, texts }: StoredContent): string | null {
  try {
    if (document && digestOf(document) !== documentHash) return "its text does not match its checksum";
    if (body && digestOf(decompressBody(body)) !== bodyHash) return "its body does not match its checksum";
    decodeLinkTexts(texts);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}
