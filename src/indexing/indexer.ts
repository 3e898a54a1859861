import { type LinkGraph, readLinkGraph } from "../graph/link-graph.ts";
import { Templates } from "../graph/templates.ts";
import type { PageChange, PageStore } from "../store/pages.ts";
import type { SearchIndex } from "./search-index.ts";

/** Of stored, compressed documents. It bounds a worker's memory, and how long Ctrl-C waits. */
const BATCH_BYTES = 4 * 2 ** 20;

/** Brings the index up to date with the pages. Each step can be repeated, so a crash between two loses nothing. */
export class Indexer {
  readonly #pages: PageStore;
  readonly #index: SearchIndex;
  #templates: Templates | undefined;

  constructor(pages: PageStore, index: SearchIndex) {
    this.#pages = pages;
    this.#index = index;
  }

  async indexUrls(urls: readonly string[]): Promise<void> {
    await this.#apply(await this.#pages.changesTo(urls));
  }

  /** Indexes every change up to now. Two batches are built at a time. */
  async catchUp(signal?: AbortSignal): Promise<void> {
    let after = 0;
    let reading = Promise.resolve<PageChange[]>([]);
    const nextBatch = (): Promise<PageChange[]> => {
      reading = reading.then(async () => {
        const changes = await this.#pages.changes(after, BATCH_BYTES);
        after = changes.at(-1)?.revision ?? after;
        return changes;
      });
      return reading;
    };
    const work = async (): Promise<void> => {
      for (let changes = await nextBatch(); changes.length > 0 && !signal?.aborted; changes = await nextBatch())
        await this.#apply(changes);
    };
    for (const result of await Promise.allSettled([work(), work()]))
      if (result.status === "rejected") throw result.reason;
    signal?.throwIfAborted();
  }

  /**
   * The passes over all pages: templates, then PageRank and anchor text. They are skipped if nothing has changed. An index
   * that takes the standings with the pages then has many to index again, and `shareOut` may see to those first.
   */
  async analyse(thorough: boolean, signal?: AbortSignal, shareOut?: () => Promise<void>): Promise<void> {
    const [pages, index] = [this.#pages, this.#index];
    const { current, analysed } = await pages.editions();
    if (current !== analysed) await this.#learnTemplates(thorough, signal);
    const edition = (await pages.editions()).current;
    const readGraph = async (): Promise<LinkGraph | null> =>
      current === analysed ? null : readLinkGraph(pages, signal);
    if (index.needsStandingsFirst) {
      await this.#rank(await readGraph(), signal);
      if (thorough) await pages.markAnalysed(edition);
      await shareOut?.();
      await this.catchUp(signal);
      await index.tidy(thorough, signal);
      return index.markWhole();
    }
    await this.catchUp(signal);
    // A merge runs in a worker while this thread reads the graph.
    const [graph, merges] = await Promise.allSettled([readGraph(), index.tidy(thorough, signal)]);
    if (graph.status === "rejected") throw graph.reason;
    if (merges.status === "rejected") throw merges.reason;
    await this.#rank(graph.value, signal);
    await index.markWhole();
    if (thorough && graph.value) await pages.markAnalysed(edition);
  }

  async #rank(graph: LinkGraph | null, signal?: AbortSignal): Promise<void> {
    if (!graph) return;
    await this.#pages.saveRanks(graph.ids, graph.ranks);
    await this.#index.setStandings(graph.standingOf, signal);
  }

  /** One that is not final leaves alone the pages that have a template, which may be from a whole crawl. */
  async #learnTemplates(isFinal: boolean, signal?: AbortSignal): Promise<void> {
    const templates = await Templates.learn(this.#pages.blocks(), isFinal);
    this.#templates = templates;
    for await (const batch of this.#pages.blocks()) {
      signal?.throwIfAborted();
      const open = batch.filter(({ template }) => isFinal || template.length === 0);
      await this.#pages.saveTemplates(retemplate(open, templates), true);
    }
  }

  async #apply(changes: readonly PageChange[]): Promise<void> {
    if (changes.length === 0) return;
    if (this.#templates)
      await this.#pages.saveTemplates(
        retemplate(
          changes.flatMap(({ page }) => page ?? []),
          this.#templates,
        ),
        false,
      );
    await this.#index.update(changes);
    await this.#pages.markIndexed(changes);
  }
}

/** Gives each page its template, and returns those that had another. */
function retemplate<Page extends { url: string; blockSummaries: Uint8Array; template: number[] }>(
  pages: readonly Page[],
  templates: Templates,
): Page[] {
  return pages.filter((page) => {
    const old = page.template;
    page.template = templates.blocksOf(page);
    return old.length !== page.template.length || old.some((block, i) => block !== page.template[i]);
  });
}
