// Texts that are drawn from a document's blocks, for the host to judge it by.
import { WHITE_SPACE } from "../../src/base/character-properties";
import { CODE } from "../../src/document/block-format";
import { SLASH, SPACE } from "../base/ascii";
import { ByteWriter } from "../base/bytes";
import { List } from "../base/list";
import { Span } from "../base/memory";
import { Text, TextWriter } from "../base/text";
import { has, isDigit } from "../base/unicode";
import { writeUtf8 } from "../base/utf8";
import { Block } from "./block";

/** The language detector reads about this much, so the sample is taken from all over the text. */
const PIECES = 5;
const PIECE_LENGTH = 160;
const MAX_SHORT_TEXTS = 50;

/** Some of the prose, from which the language can be told. */
export function languageSample(title: Text, blocks: List<Block>): Text {
  const long = new List<Text>();
  const short = new List<Text>();
  for (let i = 0; i < blocks.length; i++) {
    const block = blocks[i];
    if (block.kind === CODE || block.isLinked) continue;
    if (block.text.length >= PIECE_LENGTH / 2) long.push(block.text);
    else if (short.length < MAX_SHORT_TEXTS) short.push(block.text);
  }
  const sample = new TextWriter(PIECES * PIECE_LENGTH);
  if (long.length >= PIECES) {
    for (let i = 0; i < PIECES; i++) addPiece(sample, long[(i * long.length) / PIECES], PIECE_LENGTH);
  } else {
    short.push(title);
    for (let i = 0; i < long.length; i++) addPiece(sample, long[i], PIECES * PIECE_LENGTH);
    for (let i = 0; i < short.length; i++) addPiece(sample, short[i], PIECES * PIECE_LENGTH);
  }
  return sample.view().slice(0, sample.length - 1);
}

function addPiece(sample: TextWriter, text: Text, length: i32): void {
  sample.write(text.slice(0, min(text.length, length)));
  sample.push(u16(SPACE));
}

/** In UTF-8, the title and then the blocks' words with a space between them, less those with a digit or a slash. */
export function stableWords(title: Text, blocks: List<Block>): Span {
  const words = new TextWriter(4096);
  words.write(title);
  for (let i = 0; i < blocks.length; i++) {
    const text = blocks[i].text;
    words.reserve(text.length + 1);
    let wordStart = words.length;
    let varies = false;
    for (let at = 0; at <= text.length; at++) {
      const unit = at < text.length ? text[at] : SPACE;
      const isSpace = unit === SPACE || (u32(unit - SPACE) > 0x7e - SPACE && has(unit, WHITE_SPACE));
      if (isSpace && at > 0 && at < text.length && words.length === wordStart) continue;
      words[words.length++] = u16(isSpace ? SPACE : unit);
      if (isDigit(unit) || unit === SLASH) varies = true;
      if (!isSpace) continue;
      if (varies) words.length = wordStart;
      wordStart = words.length;
      varies = false;
    }
  }
  const bytes = new ByteWriter(words.length);
  writeUtf8(bytes, words.view().slice(0, max(title.length, words.length - 1)));
  return bytes.span();
}
