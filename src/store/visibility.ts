// Which stored pages searches may not see. The rules are the same for every store.
import { textOf } from "../extract/document.ts";
import { digestOf } from "../extract/packed-document.ts";
import { StoredDocument } from "../extract/stored-document.ts";
import { blockTest, type UrlTest } from "../url/glob.ts";

/**
 * Why a stored page is not searchable. It is `unlisted` if all of its sources have left `itsy.toml`, and `pending` if
 * the refresh that found it has yet to be accepted.
 */
export type Hidden = "blocked" | "unlisted" | "pending";

/** The text of a blocked page, by which its copies are known. `textHash` is stored for every page, but ignores numbers. */
export interface BlockedText {
  textHash: string;
  exactHash: string;
}

export function exactHashOf(document: Uint8Array): string {
  const stored = new StoredDocument(document);
  return digestOf(stored.head.title, textOf(stored.blocks()));
}

export class Blocklist {
  readonly #matchesUrl: UrlTest;
  readonly #texts: readonly BlockedText[];

  constructor(patterns: readonly string[], texts: readonly BlockedText[]) {
    this.#matchesUrl = blockTest(patterns);
    this.#texts = texts;
  }

  has(url: string, document: { textHash: string; bytes: Uint8Array | null } | null): boolean {
    if (this.#matchesUrl(url)) return true;
    const candidates = this.#texts.filter(({ textHash }) => textHash === document?.textHash);
    const hash = candidates.length > 0 && document?.bytes && exactHashOf(document.bytes);
    return candidates.some(({ exactHash }) => exactHash === hash);
  }
}

export const BLOCK_TABLES = ["blocked_patterns", "blocked_texts"];
/** Has a row if anything but a page's URL may hide it. */
export const MAY_HIDE_MORE = "SELECT 1 FROM blocked_texts UNION SELECT 1 FROM sources WHERE is_unlisted";
export const BLOCKED_TEXTS = `SELECT text_hash AS "textHash", exact_hash AS "exactHash" FROM blocked_texts`;

/** Selects a `VisibilityRow` for each page, in either dialect. */
export const VISIBILITY = `
  SELECT pages.id AS key, url, hidden, text_hash AS "textHash",
    (SELECT document FROM documents
     WHERE documents.version = versions.id AND text_hash IN (SELECT text_hash FROM blocked_texts)) AS bytes,
    EXISTS (SELECT 1 FROM entries JOIN sources ON sources.id = source
            WHERE entries.url = pages.id AND held > 0 AND NOT is_unlisted) AS "isListed"
  FROM pages JOIN urls USING (id) JOIN versions ON versions.id = coalesce(previous_version, version)`;

export interface VisibilityRow {
  key: number;
  url: string;
  hidden: Hidden | null;
  textHash: string;
  /** Its document, if it may be a copy of a blocked page. */
  bytes: Uint8Array | null;
  isListed: boolean | number;
}

export interface VisibilityChange {
  id: number;
  url: string;
  hidden: Hidden | null;
  /** 1 if it becomes searchable, -1 if it no longer is, and 0 if only the reason changes. */
  growth: number;
}

export function visibilityChanges(rows: readonly VisibilityRow[], blocklist: Blocklist): VisibilityChange[] {
  return rows.flatMap((row) => {
    const { key: id, url, hidden: old, isListed } = row;
    const hidden = blocklist.has(url, row) ? "blocked" : old === "pending" ? old : isListed ? null : "unlisted";
    return hidden === old ? [] : { id, url, hidden, growth: Number(hidden === null) - Number(old === null) };
  });
}
