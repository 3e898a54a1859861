// How a page's blocks are laid out in the index: the field of each, and the labels that name its sections.
import { ALPHABETIC, NUMERIC, WHITE_SPACE } from "../../src/base/character-properties";
import { CODE, HEADING as HEADING_BLOCK, LEAD, DEFINITION as TERM_BLOCK, TEXT } from "../../src/document/block-format";
import { BODY, DEFINITION, HEADING } from "../../src/index/field-format";
import { DEFINITION_LABEL, HEADING_LABEL, ID_LABEL, LEAD_LABEL, TITLE_LABEL } from "../../src/index/outline-format";
import { DOT, LEFT_PARENTHESIS, PERCENT, RIGHT_PARENTHESIS, SPACE } from "../base/ascii";
import { List } from "../base/list";
import { memoised } from "../base/memo";
import { Text } from "../base/text";
import { findAny, has, isDigit, isWordUnit, lowerCaseOf, skipAll } from "../base/unicode";
import { Block } from "../document/block";
import { PassageWriter } from "./passage-writer";

/** How long the "9.3. " or "Chapter 11. " is that a heading starts with. */
declare function numberingLength(text: Text): i32;
declare function unescaped(text: Text): Text;

/** Longer than this, a heading or term is a paragraph that is marked up wrongly. */
const MAX_LABEL_LENGTH = 400;
const MAX_LEAD_LENGTH = 200;
const IN_WORD = ALPHABETIC | NUMERIC;

export function addBlocks(out: PassageWriter, blocks: List<Block>, title: Text): void {
  let hasHeading = false;
  for (let i = 0; i < blocks.length; i++) {
    const block = blocks[i];
    const id = fullerNameOf(block);
    if (id) {
      out.addPassage(id, DEFINITION, block.index, false, id.length);
      out.addLabel(ID_LABEL, 0, id.length);
    }
    const isFirstHeading = block.kind === HEADING_BLOCK && !hasHeading;
    if (isFirstHeading) hasHeading = true;
    if (isLabel(block)) addLabelBlock(out, block, isFirstHeading && (block.level === 1 || includes(title, block.text)));
    else out.addPassage(block.text, BODY, block.index, true, block.kind === CODE ? 0 : block.text.length);
  }
}

/** A heading that is a link names another page, as in a table of contents. */
function isLabel(block: Block): bool {
  const isShort = block.text.length <= (block.kind === LEAD ? MAX_LEAD_LENGTH : MAX_LABEL_LENGTH);
  return block.kind !== TEXT && block.kind !== CODE && !block.isLinked && isShort;
}

function addLabelBlock(out: PassageWriter, block: Block, isTitle: bool): void {
  const text = block.text;
  const anchor = block.anchor;
  const isHeading = block.kind === HEADING_BLOCK;
  const isTerm = block.kind === TERM_BLOCK;
  // Authors give an id to a term that they expect to be looked up. One without is more often a parameter or a value.
  const label = isTitle
    ? TITLE_LABEL
    : isHeading
      ? HEADING_LABEL
      : isTerm && !anchor.isEmpty
        ? DEFINITION_LABEL
        : LEAD_LABEL;
  const start = mayBeNumbered(text) ? memoised(numberingLength, text) : 0;
  const argumentsStart = argumentsIn(text, !isHeading);
  const end = argumentsStart > start ? argumentsStart : text.length;
  out.addPassage(text, isHeading ? HEADING : isTerm ? DEFINITION : BODY, block.index, true, end);
  out.addLabel(label, start, end);
  if (label !== HEADING_LABEL || anchor.isEmpty || anchor.length >= end - start) return;
  // An id that is one word of its heading tells the name from the rest, as "timeout" does in "Timeout Directive".
  let name = start;
  while (name < text.length && !hasAtInAnyCase(text, name, anchor)) name++;
  if (name < text.length) out.addLabel(ID_LABEL, name, name + anchor.length);
}

/** Numbering ends in a dot, a parenthesis or a digit, and then a space. */
function mayBeNumbered(text: Text): bool {
  for (let i = 0; i + 1 < text.length; i++)
    if ((text[i] === DOT || text[i] === RIGHT_PARENTHESIS || isDigit(text[i])) && has(text[i + 1], WHITE_SPACE))
      return true;
  return false;
}

/** Where a signature's arguments start, or -1. It names what stands before them. */
function argumentsIn(text: Text, allowsSpace: bool): i32 {
  for (let at = text.find(LEFT_PARENTHESIS); at < text.length; at = text.find(LEFT_PARENTHESIS, at + 1)) {
    const start = at - i32(allowsSpace && text.at(at - 1) === SPACE);
    if (isWordUnit(text.at(start - 1))) return start;
  }
  return -1;
}

/** A label's id, if it is a fuller name for it: `shop.Basket.add` for "add(item)". Most ids only repeat it, or mean nothing. */
function fullerNameOf(block: Block): Text | null {
  if (block.anchor.isEmpty || block.anchor.length > MAX_LEAD_LENGTH) return null;
  const anchor = block.anchor.find(PERCENT) < block.anchor.length ? unescaped(block.anchor) : block.anchor;
  const id = anchor.slice(0, anchor.find(LEFT_PARENTHESIS));
  const label = block.text.shortened(MAX_LABEL_LENGTH);
  let saysMore = false;
  let endsAlike = false;
  for (let start = findAny(id, 0, IN_WORD); start < id.length; ) {
    const word = id.slice(start, skipAll(id, start, IN_WORD));
    endsAlike = hasWord(label, word);
    if (!endsAlike && word.length > 1) saysMore = true;
    start = findAny(id, start + word.length, IN_WORD);
  }
  return saysMore && endsAlike ? id : null;
}

function hasWord(text: Text, word: Text): bool {
  for (let start = findAny(text, 0, IN_WORD); start < text.length; ) {
    const end = skipAll(text, start, IN_WORD);
    if (end - start === word.length && hasAtInAnyCase(text, start, word)) return true;
    start = findAny(text, end, IN_WORD);
  }
  return false;
}

function hasAtInAnyCase(text: Text, start: i32, part: Text): bool {
  if (start + part.length > text.length) return false;
  for (let i = 0; i < part.length; i++) if (lowerCaseOf(text[start + i]) !== lowerCaseOf(part[i])) return false;
  return true;
}

function includes(text: Text, part: Text): bool {
  for (let at = 0; at + part.length <= text.length; at++)
    if (text.slice(at, at + part.length).equals(part)) return true;
  return false;
}
