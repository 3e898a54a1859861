/** A `definition` is a defined term (`dt` or `summary`). A `lead` is the first cell of a table row, often its label. */
export type BlockKind = "text" | "heading" | "definition" | "lead" | "code";

export interface ListItem {
  /** 1 for a top-level list. */
  depth: number;
  numbered: boolean;
  /** Whether an earlier block began this item. */
  continued: boolean;
}

/** Rows and columns count from 0. */
export interface Cell {
  /** The table's number within the document. */
  table: number;
  row: number;
  column: number;
}

export interface Block {
  kind: BlockKind;
  text: string;
  /** The fragment that scrolls to this block. */
  anchor?: string;
  /** The index of this section's heading block, which may be this block. In a web page, that heading has an anchor. */
  section?: number;
  /** Whether most of the text is links. */
  linked?: boolean;
  /** For a heading, from 1 to `MAX_HEADING_LEVEL`. */
  level?: number;
  item?: ListItem;
  /** Blocks may share a cell. A sheet's row is one block, in which a tab starts the next cell. */
  cell?: Cell;
  /** The page of a PDF or a TIFF, from 1. */
  page?: number;
  /** Paragraphs of one container share this number. It is not stored. */
  flow?: number;
}

export interface Image {
  url: string;
  alt: string;
  caption: string;
  nearby: string;
  /** The heading or term that it comes under. */
  heading?: string;
  /** The fragment that scrolls to it or near it. It may end in a text directive. */
  anchor?: string;
}

/** Whether it has a caption or more alt text than an icon gets. Chinese and Japanese have no spaces to count. */
export function isDescribed({ alt, caption }: Pick<Image, "alt" | "caption">): boolean {
  return caption !== "" || alt.split(" ").length > 3 || /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{8}/u.test(alt);
}

/** Why only a file's name is searchable. The reasons `unreadable` and `too-large` count as failures. */
export interface NameOnlyCause {
  reason: string;
  detail: string;
}

/** A page whose text is a picture. */
export interface ScanPage {
  /** From 1. */
  number: number;
  /** In a PDF, the length of its longer side. */
  points?: number;
}

/** What Tesseract has yet to read of a document. It has `languages` if its source has `--ocr`. */
export interface Scan {
  pages: ScanPage[];
  languages?: string;
}

/** A document's metadata. */
export interface DocumentHead {
  type: string;
  title: string;
  description: string;
  /** A language tag in lower case. */
  language: string;
  /** Milliseconds since 1970. */
  date: number | null;
  meta: Record<string, string>;
  /** The URL from `rel="canonical"`, if it is not the document's own. */
  canonical: string | null;
  /** The URL that stands for all of its translations, by `hreflang`. It may be the document's own. */
  translationOf?: string;
  asksPassword: boolean;
  /** Whether it is an archive or a mailbox, whose members are pages of their own. */
  isContainer?: true;
  nameOnly?: NameOnlyCause;
  /** Of source code, the line of the file at which each block starts, from 1. */
  firstLines?: number[];
  scan?: Scan;
  /** Of a message, as a mail program shows it: `Ann Lee <ann@example.com>`. */
  sender?: string;
  /** Whether a part of the file was left out for being a secret. The file is then not handed out. */
  hasSecret?: true;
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

/** Fails one document. It never stops a crawl. */
export class UnreadableDocumentError extends Error {
  readonly reason: "unreadable" | "too-large";

  constructor(reason: UnreadableDocumentError["reason"], detail: string) {
    super(detail);
    this.reason = reason;
  }
}
