import type { Block } from "../../document/document.ts";
import type { PageText } from "../../search/catalog.ts";
import { type FileLoader, fileOf, parsedOnce } from "./files.ts";
import { type FileList, TEXT_KEYS_PER_DOC, type TextPiece, textKey } from "./format.ts";

const piecesIn = parsedOnce((file): TextPiece[] => JSON.parse(new TextDecoder().decode(file)));

/** The text of a bundle's pages. In a round that lacks a file, the pages and blocks in it read as absent. */
export class BundleTexts {
  readonly #files: FileList<number>;
  readonly #loader: FileLoader;

  constructor(files: FileList<number>, loader: FileLoader) {
    this.#files = files;
    this.#loader = loader;
  }

  of(doc: number): PageText | null {
    const page = this.#pieceAt(textKey(doc, 0))?.piece.page;
    if (!page) return null;
    const { head, images, blockCount } = page;
    /** Null for a block that is template. */
    const blockAt = (index: number): Block | null | undefined => {
      const found = index < blockCount ? this.#pieceAt(textKey(doc, index)) : undefined;
      return found?.piece.blocks[found.offset];
    };
    return {
      head,
      images: () => images,
      block: (index) => blockAt(index) ?? undefined,
      *entries(first = 0) {
        for (let index = first, block = blockAt(index); block !== undefined; block = blockAt(++index))
          if (block) yield [index, block];
      },
    };
  }

  /** The piece that has the block with this key, and the block's place in it. */
  #pieceAt(key: number): { piece: TextPiece; offset: number } | undefined {
    const index = fileOf(this.#files, key);
    const file = this.#loader.get(this.#files.names[index]);
    if (!file) return undefined;
    const pieces = piecesIn(file);
    let start = this.#files.firstKeys[index];
    for (const [i, piece] of pieces.entries()) {
      const nextDoc = textKey(Math.floor(start / TEXT_KEYS_PER_DOC) + 1, 0);
      const next = i + 1 === pieces.length || pieces[i + 1].page ? nextDoc : start + piece.blocks.length;
      if (key < next) return { piece, offset: key - start };
      start = next;
    }
    return undefined;
  }
}
