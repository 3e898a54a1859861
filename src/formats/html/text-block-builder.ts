import type { BlockKind } from "../../document/document.ts";
import { manyLines, oneLine } from "../../document/plain-text.ts";
import { resolveSuperscripts } from "../superscripts.ts";
import type { TextBlock } from "./layout.ts";

const FIRST_PRIVATE_USE = 0xe000;
/** Icon fonts use private-use characters, which mean nothing as text. */
const ICONS = /^\p{Co}[\p{Co}\p{P} ]*$/u;

/** What comes between two pieces of text, unless they are apart already. A `spacing` may lie between letters. */
type Gap = "line" | "word" | "spacing";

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
  /** The last piece, kept because reading the end of `#text` would flatten it each time. */
  #last = "";
  #gap: Gap | undefined;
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
    if (this.#gap) this.#text += separatorOf(this.#gap, this.#last, piece);
    this.#gap = undefined;
    this.#text += piece;
    this.#last = piece;
  }

  separate(gap: Gap): void {
    if (this.#gap === undefined || this.#gap === "spacing" || gap === "line") this.#gap = gap;
  }

  get isAtLineStart(): boolean {
    return this.#last === "" || this.#last[this.#last.length - 1] === "\n";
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
    const text = !this.#hasText
      ? ""
      : kind === "code"
        ? manyLines(this.#text)
        : oneLine(resolveSuperscripts(this.#text));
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
    this.#last = "";
    this.#hasText = false;
    this.#linkLength = 0;
    this.#permalink = undefined;
    return text !== "";
  }
}

function separatorOf(gap: Gap, before: string, after: string): string {
  if (gap === "line") return before.endsWith("\n") || /^\r?\n/.test(after) ? "" : "\n";
  // A drop cap, or a heading that is animated letter by letter, is one word.
  if (gap === "spacing" && before.length < 4 && /^\P{L}?\p{L}$/u.test(before.trimStart())) return "";
  return /^[^\s\p{Ps}\p{Pi}]/u.test(before.slice(-1)) && /^[^\s\p{Pe}\p{Pf}.,;:!?]/u.test(after) ? " " : "";
}
