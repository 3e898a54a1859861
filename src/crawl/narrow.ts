import type { Cause, CrawlStore, Offer } from "../store/crawl.ts";
import { type Boundary, pageLimit } from "./boundary.ts";
import { priorityOf } from "./offers.ts";
import type { Profile } from "./profile.ts";

/** The refusals that a change of options may overturn. */
const BY_OPTIONS = new Set(["out-of-scope", "excluded", "limit", "private-address"]);

/**
 * Holds a source's entries against a new boundary, dropping what is now outside and queueing what is now inside. A page
 * stays if it is inside the `lasting` one. Returns how many pages went.
 */
export async function redraw(
  store: CrawlStore,
  source: number,
  boundary: Boundary,
  lasting: Boundary,
): Promise<number> {
  let removed = 0;
  for await (const entries of store.entries(source)) {
    const outside: { url: string; refusal: Cause }[] = [];
    const inside: Offer[] = [];
    for (const entry of entries) {
      const refusal = boundary.refusalOf(entry);
      if (refusal && (entry.held ? lasting.refusalOf(entry) : entry.refusal === null))
        outside.push({ url: entry.url, refusal });
      if (!refusal && BY_OPTIONS.has(entry.refusal ?? ""))
        inside.push({ ...entry, priority: priorityOf(entry), refusal: null, foundOn: null, date: null });
    }
    removed += await store.release(source, outside);
    await store.commit([], inside);
  }
  return removed;
}

/** A page to which the seed once led is spared by no rule any more. Returns how many such pages went. */
export async function retireSeeds(store: CrawlStore, profile: Profile, route: readonly string[]): Promise<number> {
  const { source, boundary } = profile;
  const outside = (await store.retireSeeds(source.id, route)).flatMap((url) => {
    const refusal = boundary.refusalOf({ url, role: "page", depth: 0 });
    return refusal ? { url, refusal } : [];
  });
  return outside.length > 0 ? store.release(source.id, outside) : 0;
}

/** Drops a source's deepest pages until it holds no more than `maxPages`. Returns how many went. */
export async function trim(store: CrawlStore, source: number, maxPages: number): Promise<number> {
  if (!Number.isFinite(maxPages)) return 0;
  const beyond = await store.heldBeyond(source, maxPages);
  return store.release(
    source,
    beyond.map((url) => ({ url, refusal: pageLimit(maxPages) })),
  );
}
