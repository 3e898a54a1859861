import { ItsyError } from "../base/errors.ts";
import { contentHash } from "../document/content-hash.ts";
import { findSource } from "../sources/lookup.ts";
import type { HeldBackPage } from "../storage/held-back.ts";
import type { Store } from "../storage/store.ts";

/** A refresh that was rejected, for its owner to review. */
export interface HeldBackRefresh {
  name: string;
  seed: string;
  /** Why it was rejected. */
  error: string | null;
  /** It differs for a later refresh that would do something else. */
  version: string;
  /** How many new pages it found. */
  added: number;
  pages: HeldBackPage[];
}

export async function heldBackRefreshOf(store: Store, typed: string): Promise<HeldBackRefresh> {
  const { id, name, seed, error } = findSource(await store.sources.list(), typed);
  const pages = await store.heldBack.pages(id);
  if (pages.length === 0) throw new ItsyError("not-found", `no refresh of ${name} is held back`);
  const version = contentHash(JSON.stringify(pages.map(({ url, change }) => [url, change])));
  const added = (await store.reports.counts([id])).skipped["taken-back"] ?? 0;
  return { name, seed, error, version, added, pages };
}

/** Pages that are behind a login stay as they are even then. */
export function hasChangesToAccept({ pages }: HeldBackRefresh): boolean {
  return pages.some(({ change }) => change === "removed" || change === "alike");
}
