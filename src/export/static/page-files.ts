// Writes each page's URL, outline and text as a bundle's files. storage/static/format.ts has the format.
import { ByteWriter } from "../../base/bytes.ts";
import { sumOf } from "../../base/collections.ts";
import type { Block } from "../../document/document.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import type { SegmentCoreReader } from "../../index/segment.ts";
import type { StoredPage } from "../../storage/pages.ts";
import { type FileList, type TextPiece, textKey } from "../../storage/static/format.ts";
import { packTextBlocks } from "../../storage/static/text-blocks.ts";
import type { UrlTest } from "../../url/glob.ts";
import type { BundleFolder } from "./folder.ts";
import { fileSizeFor, partition, type Row } from "./partition.ts";

const OUTLINES = { fileBytes: 2000, mostFiles: 450 };
/** Text shrinks to about a third. */
const TEXTS = { fileBytes: 16_000, mostFiles: 600 };

type TextRow = Row & { doc: number; piece: TextPiece };

export function writeUrls(pages: readonly StoredPage[], folder: BundleFolder): Promise<string> {
  const out = new ByteWriter();
  for (const [doc, { url }] of pages.entries()) out.string(url, pages[doc - 1]?.url);
  return folder.addData(out.view());
}

export async function writeOutlines({ documents }: SegmentCoreReader, folder: BundleFolder): Promise<FileList<number>> {
  const rows: (Row & { doc: number; record: Uint8Array })[] = [];
  for (const cursor = documents.cursor(); cursor.next(); ) {
    const record = cursor.valueBytes();
    rows.push({ identity: cursor.key, size: record.length, doc: cursor.row, record });
  }
  const total = sumOf(rows, ({ size }) => size);
  const files: FileList<number> = { firstKeys: [], names: [] };
  for (const group of partition(rows, fileSizeFor(total, OUTLINES.fileBytes, OUTLINES.mostFiles))) {
    const out = new ByteWriter();
    for (const [i, { identity: url, record }] of group.entries()) {
      out.string(url, group[i - 1]?.identity);
      out.varint(record.length);
      out.bytes(record);
    }
    files.firstKeys.push(group[0].doc);
    files.names.push(await folder.addData(out.view()));
  }
  return files;
}

export async function writeTexts(
  pages: readonly StoredPage[],
  isBlocked: UrlTest,
  folder: BundleFolder,
): Promise<FileList<number>> {
  const total = sumOf(pages, (page) => sumOf(blocksOf(new StoredDocument(page.document, page.template)), sizeOf));
  const fileSize = fileSizeFor(total, TEXTS.fileBytes, TEXTS.mostFiles);
  function* rows(): Generator<TextRow> {
    for (const [doc, page] of pages.entries()) yield* textRowsOf(doc, page, isBlocked, fileSize);
  }
  const files: FileList<number> = { firstKeys: [], names: [] };
  for (const group of partition(rows(), fileSize)) {
    files.firstKeys.push(textKey(group[0].doc, group[0].piece.first));
    files.names.push(await folder.addData(Buffer.from(JSON.stringify(group.map(({ piece }) => piece)))));
  }
  return files;
}

/** A long page is cut into pieces of about `fileSize` bytes, so that a hit needs only one or two of them. */
function* textRowsOf(doc: number, stored: StoredPage, isBlocked: UrlTest, fileSize: number): Generator<TextRow> {
  const document = new StoredDocument(stored.document, stored.template);
  const blocks = blocksOf(document);
  const { type, title, description, language, meta } = document.head;
  const head = { type, title, description, language, meta };
  const page = { head, images: document.images().filter(({ url }) => !isBlocked(url)), blockCount: blocks.length };
  let first = 0;
  do {
    let [end, size] = [first, first === 0 ? JSON.stringify(page).length : 0];
    while (end < blocks.length && (size < fileSize || end === first)) size += sizeOf(blocks[end++]);
    const piece = {
      page: first === 0 ? page : undefined,
      first,
      blocks: packTextBlocks(blocks.slice(first, end), first),
    };
    yield { identity: first === 0 ? stored.url : `the rest of ${stored.url}`, size, doc, piece };
    first = end;
  } while (first < blocks.length);
}

/** Those of the site's template are null. */
function blocksOf(document: StoredDocument): (Block | null)[] {
  return Array.from({ length: document.allBlocks.count }, (_, index) => document.block(index) ?? null);
}

function sizeOf(block: Block | null): number {
  return Buffer.byteLength(block?.text ?? "") + (block?.anchor?.length ?? 0);
}
