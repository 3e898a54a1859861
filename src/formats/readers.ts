import { type Document, textOf, UnreadableDocumentError } from "../document/document.ts";
import { type DocumentFormat, OFFICE_FORMATS } from "./file-types.ts";
import type { LinkCollector } from "./html/page-links.ts";
import { MAX_FILE_BYTES, MIB } from "./limits.ts";
import { actualFormat, type DetectedFormat } from "./office/signatures.ts";
import { secretIn, secretRefusal } from "./secrets/secret-files.ts";

export interface DocumentFile {
  url: string;
  body: Buffer;
  charset: string | undefined;
  /** The extension that becomes the document's `type`. */
  type: string;
  /** Whether keys and credentials are read too. */
  takesSecrets?: boolean;
  /** Gives only the names of a message's attachments. */
  skipsAttachments?: boolean;
}

export type ReaderResult = Partial<Document> & Pick<Document, "blocks"> & { links?: LinkCollector };

type FormatReader = (file: DocumentFile) => ReaderResult | Promise<ReaderResult>;

const compoundReader = async (): Promise<FormatReader> =>
  (await import("./binary-office/binary-office.ts")).readCompoundFile;

// Readers are loaded on demand: most crawls need few of them, and the PDF library is large.
const READERS: Record<DocumentFormat | DetectedFormat, () => Promise<FormatReader>> = {
  text: async () => (await import("./text/plain.ts")).readPlainText,
  code: async () => (await import("./text/plain.ts")).readCode,
  csv: async () => (await import("./text/csv.ts")).readCsv,
  markdown: async () => (await import("./text/markdown.ts")).readMarkdown,
  pdf: async () => (await import("./pdf/pdf.ts")).readPdf,
  docx: async () => (await import("./office/docx.ts")).readDocx,
  pptx: async () => (await import("./office/pptx.ts")).readPptx,
  xlsx: async () => (await import("./office/xlsx.ts")).readXlsx,
  doc: compoundReader,
  xls: compoundReader,
  ppt: compoundReader,
  workbook: async () => (await import("./binary-office/binary-office.ts")).readBareWorkbook,
  rtf: async () => (await import("./rtf/rtf.ts")).readRtf,
  "office-html": async () => (await import("./office/office-html.ts")).readOfficeHtml,
  "word-xml": async () => (await import("./office/office-xml.ts")).readWordXml,
  "excel-xml": async () => (await import("./office/office-xml.ts")).readExcelXml,
  opendocument: async () => (await import("./office/opendocument.ts")).readOpenDocument,
  epub: async () => (await import("./office/epub.ts")).readEpub,
  message: async () => (await import("./mail/message-document.ts")).readMessage,
  mht: async () => (await import("./mail/mht.ts")).readMht,
  notebook: async () => (await import("./text/notebook.ts")).readNotebook,
  vcard: async () => (await import("./organizer/vcard.ts")).readVcard,
  icalendar: async () => (await import("./organizer/icalendar.ts")).readIcalendar,
};

/** Their text is packed or encoded, so a key shows only once it has been read. */
const PACKED_FORMATS = new Set([...OFFICE_FORMATS, "pdf", "epub", "mht"]);

export async function readDocument(format: DocumentFormat, file: DocumentFile): Promise<ReaderResult> {
  if (file.body.length > MAX_FILE_BYTES)
    throw new UnreadableDocumentError("too-large", `it is larger than ${MAX_FILE_BYTES / MIB} MiB`);
  const result = await readAs(OFFICE_FORMATS.has(format) ? actualFormat(format, file) : format, file);
  return PACKED_FORMATS.has(format) && !file.takesSecrets ? withoutSecret(result) : result;
}

/** Nothing of a secret is kept, as even its title may have been taken from the key. */
function withoutSecret(result: ReaderResult): ReaderResult {
  const secret = secretIn("page.html", Buffer.from(textOf(result.blocks)));
  return secret === null ? result : { blocks: [], hasSecret: true, nameOnly: secretRefusal(secret) };
}

/** Reads a file whose format is certain. */
export async function readAs(format: DocumentFormat | DetectedFormat, file: DocumentFile): Promise<ReaderResult> {
  return (await READERS[format]())(file);
}
