import { packVarints } from "../../base/bytes.ts";
import { partitionPoint } from "../../base/collections.ts";
import type { Block } from "../../document/document.ts";
import type { PageText } from "../../search/catalog.ts";
import { BLOCKS_PER_DOC, blockKey, docOf, type FileList, fileOf } from "./file-list.ts";
import { type FileLoader, parsedOnce } from "./files.ts";
import type { TextPiece } from "./format.ts";
import { unpackTextBlocks } from "./text-blocks.ts";

interface Piece {
  /** Its first block's `blockKey`, counted from the first document in its file. */
  start: number;
  page: TextPiece["page"];
  blocks: (Block | null)[];
}

const piecesIn = parsedOnce((file): Piece[] => {
  let doc = -1;
  const stored: TextPiece[] = JSON.parse(new TextDecoder().decode(file));
  return stored.map(({ page, first, blocks }, i) => {
    if (page || i === 0) doc++;
    return { start: blockKey(doc, first), page, blocks: unpackTextBlocks(blocks, first) };
  });
});

/** The text of a bundle's pages. In a round that lacks a file, the pages and blocks in it read as absent. */
export class BundleTexts {
  readonly #files: FileList<number>;
  readonly #loader: FileLoader;

  constructor(files: FileList<number>, loader: FileLoader) {
    this.#files = files;
    this.#loader = loader;
  }

  of(doc: number): PageText | null {
    const page = this.#pieceWith(doc, 0)?.page;
    if (!page) return null;
    /** Null for a block that is template. */
    const blockAt = (index: number): Block | null | undefined => {
      const piece = index < page.blockCount ? this.#pieceWith(doc, index) : undefined;
      return piece?.blocks[index - (piece.start % BLOCKS_PER_DOC)];
    };
    return {
      head: page.head,
      checkpoints: packVarints(page.checkpoints),
      images: () => page.images,
      block: (index) => blockAt(index) ?? undefined,
      *entries(first = 0) {
        for (let index = first, block = blockAt(index); block !== undefined; block = blockAt(++index))
          if (block) yield [index, block];
      },
    };
  }

  #pieceWith(doc: number, block: number): Piece | undefined {
    const index = fileOf(this.#files, blockKey(doc, block));
    const file = this.#loader.get(this.#files.names[index]);
    const pieces = file ? piecesIn(file) : [];
    const key = blockKey(doc - docOf(this.#files.firstKeys[index]), block);
    return pieces[partitionPoint(pieces.length, (i) => pieces[i].start <= key) - 1];
  }
}
