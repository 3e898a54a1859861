import { SUPERSCRIPT_END, SUPERSCRIPT_START } from "../superscripts.ts";
import { type Attributes, NO_ATTRIBUTES } from "./attributes.ts";
import { displayOf } from "./display.ts";
import { BLOCK, type ElementType, SEPARATES_CHILDREN, SEPARATES_WORDS, SHAPES_TEXT } from "./elements.ts";
import type { TextBlockBuilder } from "./text-block-builder.ts";

// What an open element has begun, for its children to see and its end tag to undo.
export const HIDES = 1;
const WORD = 2;
const SPACING = 4;
const WORDS_INSIDE = 8;
const SPACING_INSIDE = 16;
const GUTTER = 32;
const SUPERSCRIPT = 64;
const MENU = 128;
/** The least bit that is left for the caller's own effects. */
export const FIRST_FREE_EFFECT = 256;

const LINE_NUMBERS = /^\s*\d[\d\s]*(?:[.:|]\s*)?$/;
const DIGIT_NINE = 0x39;
const BARE_LINE_NUMBER = /^ {0,4}[1-9]\d{0,4}$/;

/** Writes text as a browser shows it: joined to the text before it, apart from it, or not at all. */
export class InlineTextWriter {
  readonly #writer: TextBlockBuilder;
  #inGutter = false;
  #inSuperscript = false;
  #inMenu = false;
  /** The `math` or `foreignObject` that has just ended. What comes next may be a fallback with the same text. */
  #justClosed: string | undefined;

  constructor(writer: TextBlockBuilder) {
    this.#writer = writer;
  }

  /** Returns the element's effects. `parent` has those of its parent. */
  open(
    { name, traits }: ElementType,
    attributes: Attributes,
    parent: number,
    isCode: boolean,
    startsLink: boolean,
  ): number {
    const display =
      attributes === NO_ATTRIBUTES
        ? "inline"
        : displayOf(name, (traits & BLOCK) !== 0, attributes, this.#justClosed === "math");
    if (
      display === "inline" &&
      !(traits & SHAPES_TEXT || parent & (WORDS_INSIDE | SPACING_INSIDE) || this.#inSuperscript)
    )
      return 0;
    const isFallback = name === "text" && this.#justClosed === "foreignobject";
    if (display === "hidden" || isFallback || (display === "for-screen-readers" && name === "span")) return HIDES;

    let effects = traits & SEPARATES_CHILDREN ? WORDS_INSIDE : display === "row" && !isCode ? SPACING_INSIDE : 0;
    if (name === "br") this.#writer.write("\n", false);
    else if (isCode && (display === "line" || display === "row")) this.#writer.separate("line");
    else if (traits & SEPARATES_WORDS || parent & WORDS_INSIDE || display === "line") effects |= WORD;
    else if (parent & SPACING_INSIDE || (display !== "inline" && !(isCode && display === "line-number")))
      effects |= SPACING;
    this.#separate(effects);
    // A superscript that is a link is a footnote's mark, whatever it follows.
    if (name === "sup" ? startsLink : name === "a" && this.#inSuperscript) this.#writer.separate("word");

    if (name === "code") this.#inGutter = false;
    else if (display === "line-number") {
      this.#inGutter = true;
      effects |= GUTTER;
    } else if (name === "select") {
      this.#inMenu = true;
      effects |= MENU;
    } else if (name === "sup" && !isCode && !this.#inSuperscript) {
      this.#writer.write(SUPERSCRIPT_START, false);
      this.#inSuperscript = true;
      effects |= SUPERSCRIPT;
    }
    return effects;
  }

  write(text: string, isCode: boolean, inLink: boolean): void {
    if (this.#inGutter) {
      if (isCode && LINE_NUMBERS.test(text)) return;
      this.#inGutter = !/\S/.test(text);
    }
    // An unknown highlighter's line number is kept, but apart from the code.
    const mayBeLineNumber =
      isCode &&
      text.length < 8 &&
      text.charCodeAt(text.length - 1) <= DIGIT_NINE &&
      this.#writer.isAtLineStart &&
      BARE_LINE_NUMBER.test(text);
    // Options count as links, so that a long list of them is not taken for prose.
    this.#writer.write(text, inLink || this.#inMenu);
    if (mayBeLineNumber) this.#writer.separate("word");
    if (this.#justClosed && /\S/.test(text)) this.#justClosed = undefined;
  }

  close({ name, traits }: ElementType, effects: number): void {
    if (name === "math" || name === "foreignobject") this.#justClosed = name;
    else if (this.#justClosed && (traits & BLOCK || /^(?:switch|g|svg)$/.test(name))) this.#justClosed = undefined;
    if (effects === 0) return;
    if (effects & GUTTER) this.#inGutter = false;
    if (effects & MENU) this.#inMenu = false;
    if (effects & SUPERSCRIPT) {
      this.#writer.write(SUPERSCRIPT_END, false);
      this.#inSuperscript = false;
    }
    this.#separate(effects);
  }

  #separate(effects: number): void {
    if (effects & (WORD | SPACING)) this.#writer.separate(effects & WORD ? "word" : "spacing");
  }
}
