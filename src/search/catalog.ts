import type { Block, DocumentHead, Image } from "../document/document.ts";
import type { NearPage, QueryVector } from "./meaning.ts";

/** A page's text, which may be decoded a piece at a time. */
export interface PageText {
  readonly head: Pick<
    DocumentHead,
    "type" | "title" | "description" | "language" | "meta" | "sender" | "nameOnly" | "firstLines"
  >;
  /** Those of its outline, if they are stored with the text and not in the index. */
  readonly checkpoints?: Uint8Array;
  images(): Image[];
  block(index: number): Block | undefined;
  entries(first?: number): Iterable<[index: number, block: Block]>;
}

/** What a search needs to know of pages, beyond the index. */
export interface PageCatalog {
  /** Null if the page has gone since it was indexed. */
  text(id: number): PageText | null;
  sourcesOf(id: number): string[];
  /** The pages whose chunks are nearest to a vector, among those with these ids or all. */
  nearest(query: QueryVector, ids?: Pick<ReadonlySet<number>, "has">): NearPage[];
  sources(): { name: string; seed: string }[];
  /**
   * A quicker way to the sources of many pages. It gives one same array for all pages with the same sources, and is the
   * same function for as long as those do not change.
   */
  memberships(): (id: number) => readonly string[];
}
