// The containers that a crawl has fetched are opened from their stored bodies, once its refresh has been accepted.
import { entryOf } from "../../base/collections.ts";
import { decompressBody } from "../../document/body.ts";
import { contentHash } from "../../document/content-hash.ts";
import { containerInResponse } from "../../formats/containers/response.ts";
import type { MemberEntry, StoredContainer } from "../../storage/members.ts";
import { globTest } from "../../url/glob.ts";
import { containersOf } from "../../url/members.ts";
import { PageBudget } from "../budget.ts";
import { newEntry } from "../fetch-result.ts";
import { ImportPipeline, type ImportSetup } from "../import-pipeline.ts";
import type { MemberSetup } from "./member-import.ts";
import { markOfEntries, membersMark } from "./member-stamps.ts";

type Setup = ImportSetup & Pick<MemberSetup, "onPlanned">;

/** Brings a source's members into agreement with the containers that it holds. */
export async function importStoredContainers(setup: Setup): Promise<void> {
  const { store, resolved, onPlanned } = setup;
  const { id } = resolved.source;
  const groups = new Map<string, MemberEntry[]>();
  for (const entry of await store.members.of(id)) entryOf(groups, containersOf(entry.url)[0], () => []).push(entry);
  const containers = await store.members.storedContainers(id);
  const held = new Set(containers.map(({ url }) => url));
  const strays = [...groups].flatMap(([url, entries]) => (held.has(url) ? [] : entries.map((entry) => entry.url)));
  onPlanned({ unchanged: 0, removed: await store.members.delete(id, strays) });
  if (containers.length === 0) return;

  const pipeline = new ImportPipeline(setup);
  const budget = new PageBudget((await store.crawl.counts(id)).held, resolved.options.maxPages);
  const { extractOptions } = resolved;
  await pipeline.drain(async () => {
    for (const container of containers) {
      // Members bear their container's mark of credentials, which the rules of access go by.
      const { url, optionsHash } = container;
      await importContainer({ ...setup, pipeline, budget, extractOptions, optionsHash }, container, groups.get(url));
    }
  });
  onPlanned({ unchanged: 0, removed: await store.refresh.publish(id) });
}

async function importContainer(setup: MemberSetup, stored: StoredContainer, old: MemberEntry[] = []): Promise<void> {
  const { store, resolved, pipeline, onPlanned } = setup;
  const { url, depth, headers, bodyHash, optionsHash } = stored;
  const { exclude, maxBytes, secrets, convert } = resolved.options;
  const settings = contentHash(JSON.stringify([optionsHash, exclude, maxBytes, secrets, convert]));
  if (stored.stamp === bodyHash + markOfEntries(old, settings))
    return onPlanned({ unchanged: old.filter(({ held }) => held).length, removed: 0 });

  const response = await store.pages.response(url, { latest: true });
  const container = response && containerInResponse({ url, headers, body: decompressBody(response.body) });
  if (!container) return;
  // Every crawl loads this module, and few need those two.
  const { IgnoreRules, memberRefusal } = await import("../folder/filter.ts");
  const { MemberImporter } = await import("./member-import.ts");
  const refusalOf = memberRefusal("", new IgnoreRules(), globTest(exclude));
  const members = await new MemberImporter(setup, { url, depth, path: null, date: null, old, refusalOf }).run(
    container,
  );
  const { count, fault } = members;
  // A container with a fault is opened by every crawl, since each visit to it clears what is noted here.
  const stamp = fault ? null : bodyHash + membersMark(count, settings);
  await pipeline.add(url, 0, async () => {
    await members.stored;
    const entry = newEntry(resolved.source.id, url, "page", depth);
    return {
      entry,
      outcome: fault && { ...fault, gone: false },
      refusal: null,
      file: { path: null, stamp, date: null },
    };
  });
}
