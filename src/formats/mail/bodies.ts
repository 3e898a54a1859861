// The text of a message's body, from each of the forms in which it may come.
import { stripVTControlCharacters } from "node:util";
import { type Block, textOf } from "../../document/document.ts";
import { paragraphsOf } from "../../document/plain-text.ts";
import { withLayout } from "../html/layout.ts";
import { splitLongText } from "../text/plain.ts";
import { decodeMailText } from "./charsets.ts";

const META_CHARSET = /<meta\s[^<>]{0,200}charset\s{0,9}=[\s"']{0,9}([\w-]+)/i;
const PROLOGUE_BYTES = 16_384;
/** PGP's signatures and encrypted text, which have no words. */
const ARMOUR = /^-----BEGIN PGP (SIGNATURE|MESSAGE|PUBLIC KEY BLOCK)-----(?:(?!-----)[\s\S])*-----END PGP \1-----/gm;
/** Chinese and Japanese lines are wrapped anywhere, so each of their characters counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])\p{L}){3,40}/gu;
/** What a program adds when it writes HTML as plain text. */
const LINK_TARGET = /\b(?:https?|mailto|cid|tel):\S+|\[image:/gi;
/** A paragraph of another alternative is kept if this share of its words are new. */
const MIN_NEW_WORDS = 0.15;

export function plainBody(text: string): Block[] {
  return paragraphsOf(stripVTControlCharacters(text).replace(ARMOUR, "")).flatMap((paragraph) =>
    Array.from(splitLongText(paragraph.text), (piece): Block => ({ kind: "text", text: piece })),
  );
}

/** All of its text counts. What looks like a web page's footer or sidebar is a signature or a quotation here. */
export function htmlBody(markup: string): Block[] {
  return withLayout({ markup, isXhtml: false }, {}, (layout) => layout.read(layout.toBlocks(layout.allBoxes())));
}

export function decodeHtml(bytes: Buffer, charset: string | undefined): string {
  const isVague = charset === undefined || /ascii|^unicode$/i.test(charset);
  return decodeMailText(bytes, isVague ? META_CHARSET.exec(bytes.toString("latin1", 0, PROLOGUE_BYTES))?.[1] : charset);
}

/** RFC 1896's `text/enriched`, which Eudora and Apple Mail sent. */
export function enrichedBody(text: string): Block[] {
  return plainBody(text.replace(/<(<)|<param>[^<]*|<\/?[\w-]{1,60}>/gi, "$1"));
}

/**
 * The first of a body's alternatives, and whatever the others say that it does not. They should say the same, but one
 * is often only a picture, or a notice that the other exists.
 */
export function mergeAlternatives([first = [], ...others]: readonly Block[][][]): Block[][] {
  const merged = [...first];
  if (others.length === 0) return merged;
  const known = new Set(wordsOf(textOf(first.flat())));
  for (const blocks of others.flat()) {
    const added = blocks.filter(({ text }) => {
      const words = wordsOf(text.replace(LINK_TARGET, ""));
      return known.size === 0 || words.filter((word) => !known.has(word)).length > MIN_NEW_WORDS * words.length;
    });
    for (const word of wordsOf(textOf(added))) known.add(word);
    merged.push(added);
  }
  return merged;
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}
