import { LRUCache } from "lru-cache";
import { StoredDocument } from "../document/stored-document.ts";
import type { SegmentStore } from "../storage/sqlite/segment-store.ts";

const MAX_BYTES = 48 * 2 ** 20;
/** What a page costs besides its stored bytes: its head, and the few blocks that are kept unpacked. */
const OVERHEAD_BYTES = 8192;

interface CachedPage {
  text: StoredDocument;
  sources: string[] | undefined;
}

/** The text and sources of recent hits. They are kept only while nothing at all is written to the file. */
export class PageCache {
  readonly #store: SegmentStore;
  readonly #pages = new LRUCache<number, CachedPage>({ maxSize: MAX_BYTES });
  #state: object | undefined;

  constructor(store: SegmentStore) {
    this.#store = store;
  }

  /** To be called at the start of each read. */
  revalidate(): void {
    const state = this.#store.state();
    if (state !== this.#state && this.#pages.size > 0) this.#pages.clear();
    this.#state = state;
  }

  /** Null if the page is not searchable. */
  text(id: number): StoredDocument | null {
    const cached = this.#pages.get(id);
    if (cached) return cached.text;
    const page = this.#store.document(id);
    if (!page) return null;
    const text = new StoredDocument(page.document, page.template);
    this.#pages.set(id, { text, sources: undefined }, { size: page.document.length + OVERHEAD_BYTES });
    return text;
  }

  sourcesOf(id: number): string[] {
    const cached = this.#pages.peek(id);
    const sources = cached?.sources ?? this.#store.memberships.of(id);
    if (cached) cached.sources = sources;
    return [...sources];
  }
}
