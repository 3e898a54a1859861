// What the reader of a format is given, and what it gives back.
import type { Document } from "../document/document.ts";
import type { LinkCollector } from "./html/page-links.ts";

export interface DocumentFile {
  url: string;
  body: Buffer;
  charset: string | undefined;
  /** The extension that the document will go by. */
  type: string;
}

export type Reading = Partial<Document> & Pick<Document, "blocks"> & { links?: LinkCollector };
