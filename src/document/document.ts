/** A `lead` starts a row of a table, and often names what the row is about. */
export type BlockKind = "text" | "heading" | "definition" | "lead" | "code";

export interface ListItem {
  /** 1 in a list that lies in no other. */
  depth: number;
  numbered: boolean;
  /** Whether an earlier block began this item. */
  continued: boolean;
}

/** Rows and columns count from 0. */
export interface Cell {
  /** Tells one table of a document from another. */
  table: number;
  row: number;
  column: number;
}

export const MAX_HEADING_LEVEL = 6;
export const MAX_LIST_DEPTH = 15;

export interface Block {
  kind: BlockKind;
  text: string;
  /** The fragment that scrolls to this block. */
  anchor?: string;
  /** The index of the block that heads this one's section. It may be this one. In a web page, it has an anchor. */
  section?: number;
  /** Whether most of the text is links. */
  linked?: boolean;
  /** For a heading, from 1 to `MAX_HEADING_LEVEL`. */
  level?: number;
  item?: ListItem;
  /** Blocks may share a cell. A sheet's row is one block, in which a tab starts the next cell. */
  cell?: Cell;
  /** The page of a PDF, from 1. */
  page?: number;
  /** Paragraphs of one container share this number. It is not stored. */
  flow?: number;
}

export interface Image {
  url: string;
  alt: string;
  caption: string;
  nearby: string;
}

/** What is known of a document apart from its text. */
export interface DocumentHead {
  type: string;
  title: string;
  description: string;
  /** A language tag in lower case. */
  language: string;
  /** Milliseconds since 1970. */
  date: number | null;
  meta: Record<string, string>;
  /** The URL that it says it is a copy of. */
  canonical: string | null;
  asksPassword: boolean;
}

/** The main content of a page, file or record. */
export interface Document extends DocumentHead {
  blocks: Block[];
  images: Image[];
}

export function newDocument(type: string, parts: Partial<Document>): Document {
  const head = { title: "", description: "", language: "", date: null, meta: {}, canonical: null, asksPassword: false };
  return { type, ...head, blocks: [], images: [], ...parts };
}

/** The text as it is shown and exported. `paragraphsOf` reads it back. */
export function textOf(blocks: readonly Block[]): string {
  return blocks.map(({ text }) => text).join("\n\n");
}

/** A reason why one document cannot be read. It never stops a crawl. */
export class Unreadable extends Error {
  readonly reason: "unreadable" | "too-large";

  constructor(reason: Unreadable["reason"], detail: string) {
    super(detail);
    this.reason = reason;
  }
}
