import type { BlockKind } from "../../document/document.ts";
import { manyLines, oneLine } from "../../document/plain-text.ts";
import type { TextBlock } from "./layout.ts";

const FIRST_PRIVATE_USE = 0xe000;
/** Icon fonts use private-use characters, which mean nothing as text. */
const ICONS = /^\p{Co}[\p{Co}\p{P} ]*$/u;

/** The properties that text inherits from its enclosing elements. */
export interface TextContext {
  box: number;
  kind: BlockKind;
  level: number;
  /** The id of the heading, term or cell itself. */
  id: string | undefined;
  term: number;
}

/** Joins text nodes into blocks, and finds the URL fragment of each heading or term. */
export class TextBlockBuilder {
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

  recordId(id: string): void {
    this.#idSinceText = id;
  }

  /** Removes a permalink's symbol, such as a pilcrow, from `start` on, and keeps its fragment as the anchor. */
  recordPermalink(fragment: string, start: number): void {
    this.#permalink = fragment;
    this.#linkLength -= this.#text.length - start;
    this.#text = this.#text.slice(0, start);
  }

  /** Ends the block. Returns false if it was empty. */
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
