// Writes each page's URL, outline and text as a bundle's files. storage/static/format.ts has the format.
import { ByteWriter } from "../../base/bytes.ts";
import { sumOf } from "../../base/collections.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import type { SegmentCoreReader } from "../../index/segment.ts";
import type { StoredPage } from "../../storage/pages.ts";
import { type FileList, type TextBlock, type TextPiece, textKey } from "../../storage/static/format.ts";
import type { UrlTest } from "../../url/glob.ts";
import type { BundleFolder } from "./folder.ts";
import { fileSizeFor, partition, type Row } from "./partition.ts";

const OUTLINES = { fileBytes: 2000, mostFiles: 500 };
/** Text shrinks to about a third. */
const TEXTS = { fileBytes: 16_000, mostFiles: 800 };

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
  function* pieces(): Generator<Row & { key: number; piece: TextPiece }> {
    for (const [doc, page] of pages.entries()) {
      for (const { first, size, piece } of piecesOf(page, isBlocked, fileSize))
        yield { identity: `${first > 0 ? "rest of " : ""}${page.url}`, size, key: textKey(doc, first), piece };
    }
  }
  const files: FileList<number> = { firstKeys: [], names: [] };
  for (const group of partition(pieces(), fileSize)) {
    files.firstKeys.push(group[0].key);
    files.names.push(await folder.addData(Buffer.from(JSON.stringify(group.map(({ piece }) => piece)))));
  }
  return files;
}

function blocksOf(stored: StoredDocument): TextBlock[] {
  const blocks = new Array<TextBlock>(stored.allBlocks.count).fill(null);
  for (const [index, { kind, text, anchor, section, linked, level, page }] of stored.entries())
    blocks[index] = { kind, text, anchor, section, linked: linked || undefined, level, page };
  return blocks;
}

function sizeOf(block: TextBlock): number {
  return Buffer.byteLength(block?.text ?? "") + (block?.anchor?.length ?? 0);
}

/** A long page is cut into pieces of about `fileSize` bytes, so that a hit needs only one or two of them. */
function piecesOf(
  { document, template }: StoredPage,
  isBlocked: UrlTest,
  fileSize: number,
): { first: number; size: number; piece: TextPiece }[] {
  const stored = new StoredDocument(document, template);
  const blocks = blocksOf(stored);
  const { type, title, description, language, meta } = stored.head;
  const head = { type, title, description, language, meta, date: null, canonical: null, asksPassword: false };
  const page = { head, images: stored.images().filter(({ url }) => !isBlocked(url)), blockCount: blocks.length };
  const pieces: ReturnType<typeof piecesOf> = [
    { first: 0, size: JSON.stringify(page).length, piece: { page, blocks: [] } },
  ];
  for (const [index, block] of blocks.entries()) {
    if (index > 0 && pieces[pieces.length - 1].size >= fileSize)
      pieces.push({ first: index, size: 0, piece: { blocks: [] } });
    const last = pieces[pieces.length - 1];
    last.piece.blocks.push(block);
    last.size += sizeOf(block);
  }
  return pieces;
}
