import { CLOSING, OPENING, WHITE_SPACE } from "../../src/base/character-properties";
import { CODE, LEAD, TEXT } from "../../src/document/block-format";
import { SUPERSCRIPT_START } from "../../src/formats/html/constants";
import { isOneOf, NEW_LINE, SPACE } from "../base/ascii";
import { List } from "../base/list";
import { memoised } from "../base/memo";
import { EMPTY, Text, TextWriter } from "../base/text";
import { has, isBlank } from "../base/unicode";
import { Box, TextBlock } from "./layout";
import { manyLines, oneLine } from "./plain-text";
import { isIcons, isLoneLetter, resolveSuperscripts } from "./rules";

const FIRST_PRIVATE_USE = 0xe000;

/** What comes between two pieces of text, unless they are apart already. A spacing may lie between letters. */
export enum Gap {
  None,
  Spacing,
  Word,
  Line,
}

/** The properties that text inherits from its enclosing elements. */
@unmanaged
export class TextContext {
  kind: i32 = TEXT;
  level: i32 = 0;
  /** The id of the heading, term or cell itself. */
  id: Text | null = null;
  term: i32 = -1;

  constructor(
    readonly box: Box,
    readonly outer: TextContext | null,
  ) {
    if (outer) {
      this.kind = outer.kind;
      this.level = outer.level;
      this.id = outer.id;
      this.term = outer.term;
    }
  }
}

/** Joins text nodes into blocks, and finds the URL fragment of each heading or term. */
@unmanaged
export class TextBlockBuilder {
  private readonly text: TextWriter = new TextWriter(4096);
  private lastPiece: Text = EMPTY;
  private gap: Gap = Gap.None;
  private hasText: bool = false;
  private linkLength: i32 = 0;
  private idSinceText: Text | null = null;
  private idBefore: Text | null = null;
  private permalink: Text | null = null;

  constructor(private readonly blocks: List<TextBlock>) {}

  get length(): i32 {
    return this.text.length;
  }

  write(piece: Text, inLink: bool): void {
    // Icon fonts use private-use characters, which mean nothing as text.
    if (piece.at(0) >= FIRST_PRIVATE_USE && memoised(isIcons, piece)) return;
    const isText = !isBlank(piece);
    if (isText && !this.hasText) {
      this.hasText = true;
      this.idBefore = this.idSinceText;
      this.idSinceText = null;
    }
    if (inLink && isText) this.linkLength += piece.length;
    const separator = this.gap === Gap.None ? 0 : separatorOf(this.gap, this.lastPiece, piece);
    if (separator !== 0) this.text.push(u16(separator));
    this.gap = Gap.None;
    this.text.write(piece);
    this.lastPiece = piece;
  }

  separate(gap: Gap): void {
    this.gap = max(this.gap, gap);
  }

  get isAtLineStart(): bool {
    return this.lastPiece.isEmpty || this.lastPiece[this.lastPiece.length - 1] === NEW_LINE;
  }

  recordId(id: Text): void {
    this.idSinceText = id;
  }

  /** Removes a permalink's symbol, such as a pilcrow, from `start` on, and keeps its fragment as the anchor. */
  recordPermalink(fragment: Text, start: i32): void {
    this.permalink = fragment;
    this.linkLength -= this.text.length - start;
    this.text.length = start;
  }

  /** Ends the block. Returns false if it was empty. */
  end(context: TextContext, kind: i32): bool {
    const written = this.text.view();
    let text = EMPTY;
    if (this.hasText && kind === CODE) text = manyLines(written);
    else if (this.hasText) text = oneLine(hasSuperscript(written) ? resolveSuperscripts(written) : written);
    if (!text.isEmpty) this.add(new TextBlock(kind, text, context.box), context);
    this.text.length = this.linkLength = 0;
    this.lastPiece = EMPTY;
    this.hasText = false;
    this.permalink = null;
    return !text.isEmpty;
  }

  private add(block: TextBlock, context: TextContext): void {
    if (block.isLabel) block.anchor = context.id || this.permalink || this.idBefore || this.idSinceText;
    else if (block.kind === LEAD) block.anchor = context.id;
    block.linkLength = max(0, min(block.text.length, this.linkLength));
    block.level = context.level;
    block.term = context.term;
    this.blocks.push(block);
    this.idSinceText = null;
  }
}

/** The unit to put between two pieces, or 0. */
function separatorOf(gap: Gap, before: Text, after: Text): i32 {
  const last = before.at(before.length - 1);
  const next = after.at(0);
  if (gap === Gap.Line) return last === NEW_LINE || next === NEW_LINE || after.hasAt(0, "\r\n") ? 0 : NEW_LINE;
  if (before.isEmpty || after.isEmpty) return 0;
  // A drop cap, or a heading that is animated letter by letter, is one word.
  if (gap === Gap.Spacing && before.length < 4 && memoised(isLoneLetter, before)) return 0;
  return has(last, WHITE_SPACE | OPENING) || has(next, WHITE_SPACE | CLOSING) || isOneOf(next, ".,;:!?") ? 0 : SPACE;
}

/** Whether the text may have a raised digit, or the mark for raised text. */
function hasSuperscript(text: Text): bool {
  for (let at = 0; at < text.length; at += 8) {
    const next = v128.load(text.start + 2 * at);
    const marks = i16x8.eq(next, i16x8.splat(i16(SUPERSCRIPT_START)));
    const inLatin1 = i16x8.le_u(i16x8.sub(next, i16x8.splat(0xb2)), i16x8.splat(0xb9 - 0xb2));
    const others = i16x8.le_u(i16x8.sub(next, i16x8.splat(0x2070)), i16x8.splat(9));
    const found = i16x8.bitmask(v128.or(marks, v128.or(inLatin1, others)));
    if (found !== 0) return at + ctz(found) < text.length;
  }
  return false;
}
