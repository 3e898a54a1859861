// Writes the pages' text as a bundle's files. storage/static/format.ts has the format.
import { unpackVarints } from "../../base/bytes.ts";
import { sumOf } from "../../base/collections.ts";
import type { Block } from "../../document/document.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import type { DocumentRow } from "../../index/outline-cache.ts";
import type { StoredPage } from "../../storage/pages.ts";
import { blockKey, type FileList } from "../../storage/static/file-list.ts";
import type { TextPiece } from "../../storage/static/format.ts";
import { packTextBlocks } from "../../storage/static/text-blocks.ts";
import type { BundleFolder } from "./folder.ts";
import { fileSizeFor, partition, type Row } from "./partition.ts";

/** Text shrinks to about a third. */
const TEXTS = { fileBytes: 9000, mostFiles: 750 };

type TextRow = Row & { doc: number; piece: TextPiece };

export async function writeTexts(
  pages: readonly StoredPage[],
  documents: readonly DocumentRow[],
  folder: BundleFolder,
): Promise<FileList<number>> {
  const total = sumOf(pages, (page) => sumOf(blocksOf(new StoredDocument(page.document, page.template)), sizeOf));
  const fileSize = fileSizeFor(total, TEXTS.fileBytes, TEXTS.mostFiles);
  function* rows(): Generator<TextRow> {
    for (const [doc, page] of pages.entries())
      yield* textRowsOf(doc, documents[doc], new StoredDocument(page.document, page.template), fileSize);
  }
  const files: FileList<number> = { firstKeys: [], names: [] };
  for (const group of partition(rows(), fileSize)) {
    files.firstKeys.push(blockKey(group[0].doc, group[0].piece.first));
    files.names.push(await folder.addData(Buffer.from(JSON.stringify(group.map(({ piece }) => piece)))));
  }
  return files;
}

/** A long page is cut into pieces of about `fileSize` bytes, so that a hit needs only one or two of them. */
function* textRowsOf(
  doc: number,
  { key: url, outline }: DocumentRow,
  document: StoredDocument,
  fileSize: number,
): Generator<TextRow> {
  const blocks = blocksOf(document);
  const { type, title, description, language, meta, sender, nameOnly, firstLines } = document.head;
  const head = { type, title, description, language, meta, sender, nameOnly, firstLines };
  const page = {
    head,
    images: document.images(),
    checkpoints: unpackVarints(outline.checkpoints),
    blockCount: blocks.length,
  };
  let first = 0;
  do {
    let [end, size] = [first, first === 0 ? JSON.stringify(page).length : 0];
    while (end < blocks.length && (size < fileSize || end === first)) size += sizeOf(blocks[end++]);
    const piece = {
      page: first === 0 ? page : undefined,
      first,
      blocks: packTextBlocks(blocks.slice(first, end), first),
    };
    yield { identity: first === 0 ? url : `the rest of ${url}`, size, doc, piece };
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
