import { type Document, UnreadableDocumentError } from "../document/document.ts";
import type { DocumentFormat } from "./file-types.ts";
import type { LinkCollector } from "./html/page-links.ts";
import { MAX_FILE_BYTES, MIB } from "./limits.ts";

export interface DocumentFile {
  url: string;
  body: Buffer;
  charset: string | undefined;
  /** The extension that becomes the document's `type`. */
  type: string;
  /** Whether attachments that are keys or credentials are read too. */
  takesSecrets?: boolean;
  /** Gives only the names of a message's attachments. */
  skipsAttachments?: boolean;
}

export type ReaderResult = Partial<Document> & Pick<Document, "blocks"> & { links?: LinkCollector };

type FormatReader = (file: DocumentFile) => ReaderResult | Promise<ReaderResult>;

// Readers are loaded on demand: most crawls need few of them, and the PDF library is large.
const READERS: Record<DocumentFormat, () => Promise<FormatReader>> = {
  text: async () => (await import("./text/plain.ts")).readPlainText,
  code: async () => (await import("./text/plain.ts")).readCode,
  csv: async () => (await import("./text/csv.ts")).readCsv,
  markdown: async () => (await import("./text/markdown.ts")).readMarkdown,
  pdf: async () => (await import("./pdf/pdf.ts")).readPdf,
  docx: async () => (await import("./office/docx.ts")).readDocx,
  pptx: async () => (await import("./office/pptx.ts")).readPptx,
  xlsx: async () => (await import("./office/xlsx.ts")).readXlsx,
  opendocument: async () => (await import("./office/opendocument.ts")).readOpenDocument,
  epub: async () => (await import("./office/epub.ts")).readEpub,
  message: async () => (await import("./mail/message-document.ts")).readMessage,
  mht: async () => (await import("./mail/mht.ts")).readMht,
  notebook: async () => (await import("./text/notebook.ts")).readNotebook,
  vcard: async () => (await import("./organizer/vcard.ts")).readVcard,
  icalendar: async () => (await import("./organizer/icalendar.ts")).readIcalendar,
};

export async function readDocument(format: DocumentFormat, file: DocumentFile): Promise<ReaderResult> {
  if (file.body.length > MAX_FILE_BYTES)
    throw new UnreadableDocumentError("too-large", `it is larger than ${MAX_FILE_BYTES / MIB} MiB`);
  return (await READERS[format]())(file);
}
