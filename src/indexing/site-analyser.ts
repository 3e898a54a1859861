import { allFinished } from "../base/async.ts";
import type { PassRecord } from "../storage/analysis-passes.ts";
import type { Store } from "../storage/store.ts";
import { LinkGraph } from "./graph/link-graph.ts";
import { MemoryPass } from "./pass/memory-pass.ts";
import { PARTITION_PAGES, partitionPages } from "./pass/partitions.ts";
import type { AnalysisPass } from "./pass/pass.ts";
import { cancelPass, PassEnded, StoredPass } from "./pass/stored-pass.ts";
import type { SearchIndex } from "./search-index.ts";
import { learnTemplates } from "./templates/learn.ts";

/** Of stored links. One partition that has no more is analysed in memory, in a second or two. */
const MEMORY_LINK_BYTES = 32 * 2 ** 20;

export interface AnalysisRun {
  signal: AbortSignal;
  /** Indexes the pages that have changed. A file needs that done before their link signals can be set. */
  indexText(): Promise<void>;
}

/** Site analysis: learns templates, then PageRank and anchor text. A large one is shared, and resumes after a kill. */
export class SiteAnalyser {
  readonly #store: Store;
  readonly #index: SearchIndex;
  readonly #partitionPages: number;

  constructor(store: Store, index: SearchIndex, partitionSize = PARTITION_PAGES) {
    this.#store = store;
    this.#index = index;
    this.#partitionPages = partitionSize;
  }

  /** Analyses the pages as they are now, unless that has been done. */
  async analyse(run: AnalysisRun): Promise<void> {
    const { analysis, passes } = this.#store;
    const earlier = await passes.last();
    for (;;) {
      const [{ current, analysed }, last] = [await analysis.editions(), await passes.last()];
      if (current === analysed && last?.state !== "open") return;
      // A pass that another process has begun since this call has seen all that it asks for.
      const isLater = last?.isFinal && last.id !== earlier?.id;
      if (isLater && last.state === "done") return;
      if (last?.state === "open" && (isLater || (last.isFinal && last.edition === current))) {
        if (await this.#takePart(last, run)) return;
      } else if (await this.#beginOrRun(last, true, run)) return;
    }
  }

  /** For a crawl that is still running. It goes on with a pass that is open, whatever has changed since that began. */
  async analyseProvisionally(run: AnalysisRun): Promise<void> {
    const [{ current, analysed }, last] = [await this.#store.analysis.editions(), await this.#store.passes.last()];
    if (last?.state !== "open" && current !== analysed) await this.#beginOrRun(last, false, run);
    await this.help(run);
  }

  /** Takes part in the pass that is open, if there is one. */
  async help(run: AnalysisRun): Promise<void> {
    const last = await this.#store.passes.last();
    if (last?.state === "open") await this.#takePart(last, run);
  }

  /** The first part of a provisional analysis. Returns the URLs of the pages that must now be indexed again. */
  async learnTemplates(signal: AbortSignal): Promise<string[]> {
    const [pass, { analysis }] = [new MemoryPass(signal), this.#store];
    const urls: string[] = [];
    const partitions = await partitionPages(pass, analysis, this.#partitionPages);
    await learnTemplates(pass, analysis, partitions, { isFinal: false, onChange: (url) => urls.push(url) });
    return urls;
  }

  /** Replaces the last pass. A small one is run at once, and then it returns true. */
  async #beginOrRun(last: PassRecord | undefined, isFinal: boolean, run: AnalysisRun): Promise<boolean> {
    const { analysis, passes, pages } = this.#store;
    if (last) await cancelPass(passes, last.id, run.signal);
    const { current: edition } = await analysis.editions();
    const isSmall = (await pages.count()) <= this.#partitionPages && (await analysis.linkBytes()) <= MEMORY_LINK_BYTES;
    if (isSmall) await this.#runSteps(new MemoryPass(run.signal), { edition, isFinal }, run);
    else await passes.begin(last, edition, isFinal);
    return isSmall;
  }

  /** False if the pass ended before this process had seen it through. */
  async #takePart(record: PassRecord, run: AnalysisRun): Promise<boolean> {
    const { passes } = this.#store;
    try {
      await this.#runSteps(new StoredPass(passes, record.id, run.signal), record, run);
    } catch (error) {
      if (error instanceof PassEnded) return false;
      throw error;
    }
    await passes.end(record.id, "done");
    await passes.clear(record.id);
    return true;
  }

  async #runSteps(
    pass: AnalysisPass,
    { edition, isFinal }: Pick<PassRecord, "edition" | "isFinal">,
    { indexText }: AnalysisRun,
  ): Promise<void> {
    const [{ analysis }, index] = [this.#store, this.#index];
    const partitions = await partitionPages(pass, analysis, this.#partitionPages);
    await learnTemplates(pass, analysis, partitions, { isFinal });
    const isWhole = !index.logsLinkSignals;
    const rankPages = async (): Promise<LinkGraph> => {
      const graph = await LinkGraph.analyse(pass, analysis, partitions);
      await pass.step("save ranks", partitions.count, async (task) => {
        const { ids, ranks } = await graph.ranksOf(task, task.number);
        await analysis.saveRanks(ids, ranks);
        if (isWhole) await graph.preload(task);
      });
      return graph;
    };
    // Segments are built and merged in threads while this one analyses the links.
    const [graph] = await allFinished([rankPages(), isWhole && indexText()]);
    await pass.step("set signals", isWhole ? 1 : partitions.count, (task) =>
      index.setLinkSignals(
        (wanted) => (isWhole ? graph.signals(task, wanted) : graph.signalsIn(task, task.number, wanted)),
        task.signal,
      ),
    );
    if (isFinal) await pass.step("finish", 1, () => analysis.markAnalysed(edition));
  }
}
