import type { BlockKind } from "../../document/document.ts";
import { manyLines, oneLine } from "../../document/plain-text.ts";
import type { TextBlock } from "./layout.ts";

const FIRST_PRIVATE_USE = 0xe000;
/** An icon font draws its pictures for private-use characters, which are boxes in any other font. */
const ICONS = /^\p{Co}[\p{Co}\p{P} ]*$/u;

/** What the elements around a piece of text make of it. */
export interface TextContext {
  box: number;
  kind: BlockKind;
  level: number;
  /** The id of the heading, term or cell itself. */
  id: string | undefined;
  term: number;
}

/** Joins pieces of text into blocks, and finds the fragment that leads to each heading or term. */
export class BlockWriter {
  readonly blocks: TextBlock[] = [];
  #text = "";
  #hasText = false;
  #linkLength = 0;
  #idSinceText: string | undefined;
  #idBefore: string | undefined;
  #permalink: string | undefined;

  get length(): number {
    return this.#text.length;
  }

  write(piece: string, inLink: boolean): void {
    const first = piece.charCodeAt(0);
    if (first >= FIRST_PRIVATE_USE && ICONS.test(piece)) return;
    const isBlank = !(first > 0x20 && first < 0x7f) && (piece === "\n" || !/\S/.test(piece));
    if (!isBlank && !this.#hasText) {
      this.#hasText = true;
      this.#idBefore = this.#idSinceText;
      this.#idSinceText = undefined;
    }
    if (inLink && !isBlank) this.#linkLength += piece.length;
    this.#text += piece;
  }

  sawId(id: string): void {
    this.#idSinceText = id;
  }

  /** The text from `start` on was the sign, such as a pilcrow, of a link to this very block. */
  sawPermalink(fragment: string, start: number): void {
    this.#permalink = fragment;
    this.#linkLength -= this.#text.length - start;
    this.#text = this.#text.slice(0, start);
  }

  /** Ends the block, and says whether it had any text. */
  end({ box, level, id, term }: TextContext, kind: BlockKind): boolean {
    const text = !this.#hasText ? "" : kind === "code" ? manyLines(this.#text) : oneLine(this.#text);
    if (text !== "") {
      const isLabel = kind === "heading" || kind === "definition";
      const anchor = isLabel
        ? (id ?? this.#permalink ?? this.#idBefore ?? this.#idSinceText)
        : kind === "lead"
          ? id
          : undefined;
      const linkLength = Math.max(0, Math.min(text.length, this.#linkLength));
      this.blocks.push({ kind, text, box, linkLength, anchor, level, term });
      this.#idSinceText = undefined;
    }
    this.#text = "";
    this.#hasText = false;
    this.#linkLength = 0;
    this.#permalink = undefined;
    return text !== "";
  }
}
