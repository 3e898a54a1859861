// The steps of a pass that learn templates: sample each group's pages, find what they repeat, and apply that to all.

import { ByteReader } from "../../base/bytes.ts";
import { entryOf, Heap } from "../../base/collections.ts";
import { hashText } from "../../base/hash.ts";
import type { IdRange, SiteAnalysisStore, TemplateRow } from "../../storage/site-analysis.ts";
import { Ranges } from "../pass/partitions.ts";
import { type AnalysisPass, consume, pause, type Task } from "../pass/pass.ts";
import { ShuffleWriter } from "../pass/shuffle.ts";
import { GROUP_KEYS, groupKeyOf, groupsOf, repeatedIn, SAMPLE_SIZE, type Threshold, thresholdsOf } from "./repeated.ts";
import { SiteTemplates } from "./site-templates.ts";

/** Records of a group's key, its level, a page's lot and its id. */
const SAMPLES = "samples";
const PAGES_PER_READ = 500;

interface Sampled {
  /** The pages with the least of these are the sample, so it does not depend on the order of the crawl. */
  lot: number;
  id: number;
}

interface Sample {
  /** 0 for a host, 1 for a top folder, and 2 for a folder of that. */
  level: number;
  pages: Heap<Sampled>;
}

export interface TemplateOptions {
  /** A pass that is not final leaves the templates that pages have. */
  isFinal: boolean;
  /** Hears of each page that this process has logged to be indexed again. */
  onChange?(url: string): void;
}

export async function learnTemplates(
  pass: AnalysisPass,
  analysis: SiteAnalysisStore,
  partitions: Ranges,
  { isFinal, onChange }: TemplateOptions,
): Promise<void> {
  const { count } = partitions;
  const thresholds = thresholdsOf(isFinal);
  const buckets = Ranges.ofSizes(new Array(count).fill(Math.ceil(GROUP_KEYS / count)));
  await pass.step("sample pages", count, (task) =>
    samplePages(task, analysis, partitions.at(task.number), buckets, thresholds.length),
  );
  const areDue = await pass.step("learn templates", count, async (task) => {
    const templates = await findTemplates(task, analysis, thresholds);
    const isDue = isFinal || (await hasNewBlock(analysis, templates));
    await analysis.replaceTemplates(buckets.at(task.number), templates, isFinal);
    return isDue;
  });
  // Pages get what is known when they are indexed, so a pass that has learnt no more need not read them.
  if (areDue.every((isDue) => isDue === false)) return;
  await pass.step("apply templates", count, async ({ number, signal }) => {
    for await (const batch of analysis.blocks(partitions.at(number))) {
      signal.throwIfAborted();
      const pages = batch.filter(({ template }) => isFinal || template.length === 0);
      const changed = (await SiteTemplates.of(analysis, pages)).applyTo(pages);
      await analysis.saveTemplates(changed, true);
      for (const { url } of changed) onChange?.(url);
    }
  });
}

async function hasNewBlock(analysis: SiteAnalysisStore, templates: readonly TemplateRow[]): Promise<boolean> {
  const stored = await analysis.templates(templates.map(({ key }) => key));
  const known = new Map(stored.map(({ key, hashes }) => [key, new Set(Int32Array.from(hashes))]));
  return templates.some(({ key, hashes }) => hashes.some((hash) => !known.get(key)?.has(hash)));
}

async function samplePages(
  task: Task,
  analysis: SiteAnalysisStore,
  partition: IdRange,
  buckets: Ranges,
  levels: number,
): Promise<void> {
  const samples = new Map<string, Sample>();
  for await (const batch of analysis.pagesWithBlocks(partition)) {
    task.signal.throwIfAborted();
    for (const { id, url } of batch) {
      const page = { lot: hashText(url), id };
      for (const [level, group] of groupsOf(url, levels).entries()) addTo(samples, group, level, page);
    }
  }
  const shuffle = new ShuffleWriter(task, SAMPLES, buckets.count);
  for (const [group, { level, pages }] of samples) {
    const key = groupKeyOf(group);
    const out = shuffle.to(buckets.find(key));
    for (const { lot, id } of pages.drain()) for (const value of [key, level, lot, id]) out.wideVarint(value);
  }
  await shuffle.finish();
}

function addTo<Key>(samples: Map<Key, Sample>, group: Key, level: number, page: Sampled): void {
  const { pages } = entryOf(samples, group, () => ({ level, pages: new Heap<Sampled>((a, b) => a.lot > b.lot) }));
  if (pages.size < SAMPLE_SIZE) pages.push(page);
  else if (page.lot < (pages.peek() as Sampled).lot) pages.replaceFirst(page);
}

async function findTemplates(
  task: Task,
  analysis: SiteAnalysisStore,
  thresholds: readonly Threshold[],
): Promise<TemplateRow[]> {
  const samples = new Map<number, Sample>();
  for await (const block of consume(task, SAMPLES))
    for (const reader = new ByteReader(block); !reader.done; )
      addTo(samples, reader.wideVarint(), reader.wideVarint(), { lot: reader.wideVarint(), id: reader.wideVarint() });
  const groups = [...samples]
    .filter(([, { level, pages }]) => pages.size >= thresholds[level].pages)
    .map(([key, { level, pages }]) => ({ key, level, ids: Array.from(pages.drain(), ({ id }) => id) }));
  const templates: TemplateRow[] = [];
  for (let start = 0, end = 0; start < groups.length; start = end) {
    await pause(task.signal);
    const wanted: number[] = [];
    while (end < groups.length && wanted.length < PAGES_PER_READ) wanted.push(...groups[end++].ids);
    const pages = new Map((await analysis.blocksOf(wanted)).map((page) => [page.id, page]));
    for (const { key, level, ids } of groups.slice(start, end)) {
      const sample = ids.flatMap((id) => pages.get(id) ?? []);
      const hashes = repeatedIn(sample, thresholds[level]);
      if (hashes.length > 0) templates.push({ key, hashes });
    }
  }
  return templates;
}
