// Edits to the stored synonyms, pins and boosts.
import { ItsyError, refuseUsage } from "../base/errors.ts";
import { curationIdOf, withAdded } from "../search/curation-id.ts";
import type { Curation } from "../search/curations.ts";
import type { BackendOpener } from "./backend.ts";

/** Each is sent along with every search. */
const MAX_CURATIONS = 1000;

export async function addCuration(database: BackendOpener, curation: Curation): Promise<void> {
  const { store } = await database.openOrCreate();
  await store.curations.update((curations) => {
    const all = withAdded(curations, curation);
    if (all.length > MAX_CURATIONS)
      refuseUsage(`the limit of ${MAX_CURATIONS} stored synonyms, pins and boosts is reached; remove one first`);
    return all;
  });
  await store.sync();
}

export async function removeCuration(database: BackendOpener, id: string): Promise<void> {
  const { store } = await database.openExisting();
  await store.curations.update((curations) => {
    const kept = curations.filter((one) => curationIdOf(one) !== id);
    if (kept.length < curations.length) return kept;
    throw new ItsyError("not-found", "no such synonym, pin or boost is stored; one of itsy.toml is removed there");
  });
  await store.sync();
}
