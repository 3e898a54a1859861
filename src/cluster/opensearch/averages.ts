import type { StoredPage } from "../../storage/pages.ts";
import type { IndexMetadataStore, IndexState } from "../postgres/index-metadata.ts";

const SAMPLE_PAGES = 500;
/** Ranking hardly feels a smaller change, and a new average means indexing every page again. */
const MAX_DRIFT = 1.25;

/** BM25F weighs a field by its length against the average. Pages are weighed as they are indexed, so that is kept fixed. */
export class AverageFieldLengths {
  readonly #metadata: IndexMetadataStore;
  readonly #averagesOf: (pages: StoredPage[]) => Promise<number[]>;

  constructor(metadata: IndexMetadataStore, averagesOf: (pages: StoredPage[]) => Promise<number[]>) {
    this.#metadata = metadata;
    this.#averagesOf = averagesOf;
  }

  /** While the pages are fewer than a sample, they are measured again each time that they have doubled. */
  async current({ averages, sampled }: IndexState, pageCount: number): Promise<number[]> {
    if (sampled >= SAMPLE_PAGES || (sampled > 0 && pageCount < 2 * sampled)) return averages;
    const measured = await this.#measure();
    await this.#metadata.saveAverages(measured.averages, measured.sampled, false);
    return measured.averages;
  }

  /** Has every page weighed again if they were not all weighed alike, or if the pages have changed much. */
  async settle(): Promise<void> {
    const old = await this.#metadata.state();
    const { averages, sampled } = await this.#measure();
    const hasDrifted = averages.some(
      (now, i) => !(Math.max(now / old.averages[i], old.averages[i] / now) <= MAX_DRIFT),
    );
    if (hasDrifted || old.isMixed) await this.#metadata.saveAverages(averages, sampled, true);
  }

  async #measure(): Promise<{ averages: number[]; sampled: number }> {
    const pages = await this.#metadata.sample(SAMPLE_PAGES);
    return { averages: await this.#averagesOf(pages), sampled: pages.length };
  }
}
