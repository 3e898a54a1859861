import { sumOf } from "../../base/collections.ts";
import { TUNING } from "../../search/tuning.ts";
import type { SiteAnalysisStore } from "../../storage/site-analysis.ts";
import { type LinkSignals, type PageSignals, signalsById } from "../link-signals.ts";
import { MemoryPass } from "../pass/memory-pass.ts";
import { PARTITION_PAGES, partitionPages, type Ranges } from "../pass/partitions.ts";
import type { AnalysisPass, Task } from "../pass/pass.ts";
import { readAnchors, weighAnchors } from "./anchors.ts";
import { Stripes } from "./edges.ts";
import { listNodes, type Partitions, readNodes } from "./nodes.ts";
import { PageRank } from "./page-rank.ts";
import { resolveLinks } from "./resolve-links.ts";
import { sendLinks } from "./send-links.ts";

/** A task that weighs texts holds up to some five times its bucket. */
const VOTE_BUCKET_BYTES = 24 * 2 ** 20;
const SIGNALS_PER_BATCH = 2000;

/** PageRank and anchor text, in the blocks of a pass. A task of a later step reads them. */
export class LinkGraph {
  readonly #partitions: Partitions;
  readonly #pageRank: PageRank;
  #preloaded: PageSignals[] | undefined;

  private constructor(partitions: Partitions, pageRank: PageRank) {
    this.#partitions = partitions;
    this.#pageRank = pageRank;
  }

  /** Analyses the links of all searchable pages, or of those whose ids are `among`. */
  static async analyse(
    pass: AnalysisPass,
    analysis: SiteAnalysisStore,
    ids: Ranges,
    among?: ReadonlySet<number>,
  ): Promise<LinkGraph> {
    const partitions = await listNodes(pass, analysis, ids, among);
    const stripes = new Stripes(partitions.nodes);
    const textBytes = await pass.step("send links", ids.count, (task) => sendLinks(task, analysis, partitions));
    const buckets = Math.max(ids.count, Math.ceil(sumOf(textBytes, (bytes) => bytes) / VOTE_BUCKET_BYTES));
    await pass.step("resolve links", ids.count, (task) => resolveLinks(task, partitions, stripes, buckets));
    await pass.step("weigh anchors", buckets, (task) => weighAnchors(task, partitions.nodes));
    return new LinkGraph(partitions, await PageRank.compute(pass, partitions.nodes, stripes));
  }

  async ranksOf(task: Task, partition: number): Promise<{ ids: number[]; ranks: Float64Array }> {
    return { ids: (await readNodes(task, partition)).ids, ranks: await this.#pageRank.ranksOf(task, partition) };
  }

  /** Reads the signals ahead of their use, if they are all in one partition and so fit in memory. */
  async preload(task: Task): Promise<void> {
    if (this.#partitions.ids.count === 1) this.#preloaded = await this.#readSignals(task, 0);
  }

  async *signalsIn(task: Task, partition: number, wanted?: ReadonlySet<number>): AsyncGenerator<PageSignals[]> {
    const signals =
      this.#preloaded?.filter(({ id }) => wanted?.has(id) ?? true) ??
      (await this.#readSignals(task, partition, wanted));
    for (let i = 0; i < signals.length; i += SIGNALS_PER_BATCH) yield signals.slice(i, i + SIGNALS_PER_BATCH);
  }

  /** Reads only the partitions that have a wanted page. */
  async *signals(task: Task, wanted?: ReadonlySet<number>): AsyncGenerator<PageSignals[]> {
    const { ids } = this.#partitions;
    const partitions = wanted ? new Set(Array.from(wanted, (id) => ids.find(id))) : new Array(ids.count).keys();
    for (const partition of partitions) yield* this.signalsIn(task, partition, wanted);
  }

  async #readSignals(task: Task, partition: number, wanted?: ReadonlySet<number>): Promise<PageSignals[]> {
    const { ids, ranks } = await this.ranksOf(task, partition);
    const isWanted = ids.map((id) => wanted?.has(id) ?? true);
    const anchors = await readAnchors(task, partition, isWanted);
    const { least } = this.#pageRank;
    return ids.flatMap((id, i) => {
      const excess = (ranks[i] - least) * this.#partitions.nodes.end;
      const popularity = Math.max(0, excess / (excess + TUNING.links.halfPopularity));
      return isWanted[i] ? { id, popularity, anchors: anchors[i] } : [];
    });
  }
}

/** The signals that these pages would have if there were no others. It writes nothing, and works in memory. */
export async function signalsAmong(
  analysis: SiteAnalysisStore,
  pages: ReadonlySet<number>,
  signal: AbortSignal,
): Promise<Map<number, LinkSignals>> {
  const pass = new MemoryPass(signal);
  const graph = await LinkGraph.analyse(pass, analysis, await partitionPages(pass, analysis, PARTITION_PAGES), pages);
  return (await pass.step("read signals", 1, (task) => signalsById(graph.signals(task))))[0];
}
