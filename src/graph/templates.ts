// A site's template is the text that many of its pages repeat: menus, banners and footers that no markup gave away.
import { addTo, entryOf } from "../base/collections.ts";
import { hashText } from "../base/hash.ts";
import { Heap } from "../base/heap.ts";
import { blockHashesOf, decodeBlockSummaries } from "../extract/block-summary.ts";
import type { PageBlocks } from "../store/pages.ts";
import { hostOf, pathOf } from "../url/parts.ts";
import { templateBlocks } from "./template-blocks.ts";

/** What it takes for a block to count as repeated: on a whole host, then in a top folder, then in a folder of that. */
const THRESHOLDS = [
  { pages: 4, share: 0.4 },
  { pages: 6, share: 0.6 },
  { pages: 10, share: 0.7 },
];
/** Part of a crawl is no fair sample of its site. Text that is hidden in error costs its pages a second indexing. */
const PROVISIONAL_THRESHOLDS = [{ pages: 4, share: 0.9 }];
const SAMPLE_SIZE = 200;

interface Sampled {
  /** The pages with the least of these are the sample, so it does not depend on the order of the crawl. */
  lot: number;
  textHash: string;
  blockSummaries: Uint8Array;
}

/** The host and folders of a URL. Each version or language of a manual has menus of its own. */
function groupsOf(url: string, levels = THRESHOLDS.length): string[] {
  const folders = pathOf(url)
    .split("/")
    .slice(1, -1)
    .slice(0, levels - 1);
  return [hostOf(url), ...folders.map((_, i) => `${hostOf(url)}/${folders.slice(0, i + 1).join("/")}`)];
}

export class Templates {
  readonly #repeated: ReadonlyMap<string, ReadonlySet<number>>;

  private constructor(repeated: ReadonlyMap<string, ReadonlySet<number>>) {
    this.#repeated = repeated;
  }

  static async learn(pages: AsyncIterable<readonly PageBlocks[]>, isFinal: boolean): Promise<Templates> {
    const thresholds = isFinal ? THRESHOLDS : PROVISIONAL_THRESHOLDS;
    const samples = new Map<string, Heap<Sampled>>();
    for await (const batch of pages) {
      for (const { url, textHash, blockSummaries } of batch) {
        const page = { lot: hashText(url), textHash, blockSummaries };
        for (const group of groupsOf(url, thresholds.length)) {
          const sample = entryOf(samples, group, () => new Heap<Sampled>((a, b) => a.lot > b.lot));
          sample.push(page);
          if (sample.size > SAMPLE_SIZE) sample.pop();
        }
      }
    }
    const repeated = [...samples].map(
      ([group, sample]) => [group, repeatedIn(sample.drain(), thresholds[group.split("/").length - 1])] as const,
    );
    return new Templates(new Map(repeated.filter(([, hashes]) => hashes.size > 0)));
  }

  /** The indexes of the page's blocks that are template. */
  blocksOf({ url, blockSummaries }: Pick<PageBlocks, "url" | "blockSummaries">): number[] {
    const sets = groupsOf(url).flatMap((group) => this.#repeated.get(group) ?? []);
    if (sets.length === 0 || blockSummaries.length === 0) return [];
    const repeated = blockHashesOf(blockSummaries).map((hash) => sets.some((set) => set.has(hash)));
    return repeated.includes(true) ? templateBlocks(decodeBlockSummaries(blockSummaries), repeated) : [];
  }
}

function repeatedIn(sample: readonly Sampled[], threshold: { pages: number; share: number }): Set<number> {
  // Copies of one page say nothing about the site.
  const distinct = new Map(sample.map((page) => [page.textHash, page]));
  const least = Math.max(threshold.pages, threshold.share * distinct.size);
  const counts = new Map<number, number>();
  const repeated = new Set<number>();
  if (distinct.size < least) return repeated;
  for (const { blockSummaries } of distinct.values()) {
    for (const hash of new Set(blockHashesOf(blockSummaries))) {
      if (addTo(counts, hash) >= least) repeated.add(hash);
    }
  }
  return repeated;
}
