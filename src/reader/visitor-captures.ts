// Of the stored responses that are no pages, a visitor may have those that their pages use, and that no rule shuts.
import type { Grant } from "../access/access-control.ts";
import { admissionTest, type Visitor } from "../config/principals.ts";
import { hasPage } from "../search/restricted/visibility.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";

const BATCH = 500;

/**
 * The ids of the URLs whose responses or redirects the visitor may have. `sources` are those that the visitor may know.
 * No feed or sitemap is among them, as it may tell of hidden pages.
 */
export async function capturesFor(
  store: Store,
  { principals }: Visitor,
  { pages, snapshot }: Grant,
  sources: readonly Source[],
): Promise<Set<number>> {
  const { ids, policy } = snapshot.table;
  const admits = admissionTest(principals);
  const redirects = new Map((await store.captures.redirects()).map(({ id, from }) => [id, from]));
  const allowed = new Set(ids.filter((id) => hasPage(pages, id)));
  const met = new Set(ids);
  const unread = [...allowed];
  const meet = async (targets: readonly number[]): Promise<void> => {
    const fresh = targets.filter((id) => !met.has(id) && met.add(id));
    const assets = (await store.access.assetsAmong(fresh)).flatMap((asset) => {
      // A style sheet that a restricted source uses too is not thereby restricted.
      const holders = asset.holders.filter(([id]) => sources.some((source) => source.id === id));
      return holders.length > 0 || asset.holders.length === 0 ? { ...asset, holders } : [];
    });
    const hops = fresh.flatMap((id) => {
      const url = redirects.get(id);
      return url === undefined ? [] : { id, url, holders: [], readers: null, hadCredentials: false };
    });
    for (const one of [...assets, ...hops]) {
      if (!policy.rulesOf(one).every(({ readers }) => admits(readers))) continue;
      allowed.add(one.id);
      unread.push(one.id);
    }
  };
  await meet(await store.access.idsOf(sources.map(({ seed }) => seed)));
  while (unread.length > 0) await meet(await store.access.targetsOf(unread.splice(-BATCH)));
  return allowed;
}
