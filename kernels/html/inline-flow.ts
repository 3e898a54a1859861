import {
  BLOCK,
  FOR_SCREEN_READERS,
  INLINE,
  LINE,
  LINE_NUMBER,
  ROW,
  SEPARATES_CHILDREN,
  SEPARATES_WORDS,
  SHAPES_TEXT,
  SUPERSCRIPT_END,
  SUPERSCRIPT_START,
  UNSEEN,
} from "../../src/formats/html/constants";
import { NEW_LINE } from "../base/ascii";
import { memoised } from "../base/memo";
import { Text, TextWriter } from "../base/text";
import { isBlank, isDigit } from "../base/unicode";
import { displayOf } from "./display";
import { Element } from "./element";
import { Tag } from "./names";
import { isBareLineNumber, isLineNumbers } from "./rules";
import { Gap, TextBlockBuilder } from "./text-block-builder";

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

/** Writes text as a browser shows it: joined to the text before it, apart from it, or not at all. */
@unmanaged
export class InlineTextWriter {
  private inGutter: bool = false;
  private inSuperscript: bool = false;
  private inMenu: bool = false;
  /** The name of the `math` or `foreignObject` that has just ended, or 0. What comes next may be a fallback for it. */
  private justClosed: u64 = 0;

  constructor(private readonly writer: TextBlockBuilder) {}

  /** Returns the element's effects. `parent` has those of its parent. */
  open(element: Element, parent: i32, isCode: bool, startsLink: bool): i32 {
    const tag = element.name;
    const display = displayOf(element, this.justClosed === Tag.MATH);
    const isShaped =
      element.traits & SHAPES_TEXT || parent & (WORDS_INSIDE | SPACING_INSIDE) || i32(this.inSuperscript);
    if (display === INLINE && !isShaped) return 0;
    const isFallback = tag === Tag.TEXT && this.justClosed === Tag.FOREIGNOBJECT;
    if (display === UNSEEN || isFallback || (display === FOR_SCREEN_READERS && tag === Tag.SPAN)) return HIDES;

    let effects = element.traits & SEPARATES_CHILDREN ? WORDS_INSIDE : display === ROW && !isCode ? SPACING_INSIDE : 0;
    if (tag === Tag.BR) this.writeUnit(NEW_LINE);
    else if (isCode && (display === LINE || display === ROW)) this.writer.separate(Gap.Line);
    else if (element.traits & SEPARATES_WORDS || parent & WORDS_INSIDE || display === LINE) effects |= WORD;
    else if (parent & SPACING_INSIDE || (display !== INLINE && !(isCode && display === LINE_NUMBER)))
      effects |= SPACING;
    this.separate(effects);
    // A superscript that is a link is a footnote's mark, whatever it follows.
    if (tag === Tag.SUP ? startsLink : tag === Tag.A && this.inSuperscript) this.writer.separate(Gap.Word);
    return effects | this.enterMode(tag, display, isCode);
  }

  write(text: Text, isCode: bool, inLink: bool): void {
    if (this.inGutter) {
      if (isCode && isLineNumbers(text)) return;
      this.inGutter = isBlank(text);
    }
    // An unknown highlighter's line number is kept, but apart from the code.
    const mayBeLineNumber =
      isCode &&
      text.length < 8 &&
      isDigit(text.at(text.length - 1)) &&
      this.writer.isAtLineStart &&
      memoised(isBareLineNumber, text) !== 0;
    // Options count as links, so that a long list of them is not taken for prose.
    this.writer.write(text, inLink || this.inMenu);
    if (mayBeLineNumber) this.writer.separate(Gap.Word);
    if (this.justClosed !== 0 && !isBlank(text)) this.justClosed = 0;
  }

  close(element: Element): void {
    const tag = element.name;
    if (tag === Tag.MATH || tag === Tag.FOREIGNOBJECT) this.justClosed = tag;
    else if (element.traits & BLOCK || tag === Tag.SWITCH || tag === Tag.G || tag === Tag.SVG) this.justClosed = 0;
    if (element.effects & GUTTER) this.inGutter = false;
    if (element.effects & MENU) this.inMenu = false;
    if (element.effects & SUPERSCRIPT) {
      this.writeUnit(SUPERSCRIPT_END);
      this.inSuperscript = false;
    }
    this.separate(element.effects);
  }

  /** Writes what the markup stands for, and no text node has. */
  writeUnit(unit: i32): void {
    const text = new TextWriter(1);
    text.push(u16(unit));
    this.writer.write(text.view(), false);
  }

  private enterMode(tag: u64, display: i32, isCode: bool): i32 {
    if (tag === Tag.CODE) this.inGutter = false;
    else if (display === LINE_NUMBER) {
      this.inGutter = true;
      return GUTTER;
    } else if (tag === Tag.SELECT) {
      this.inMenu = true;
      return MENU;
    } else if (tag === Tag.SUP && !isCode && !this.inSuperscript) {
      this.writeUnit(SUPERSCRIPT_START);
      this.inSuperscript = true;
      return SUPERSCRIPT;
    }
    return 0;
  }

  @inline private separate(effects: i32): void {
    if (effects & (WORD | SPACING)) this.writer.separate(effects & WORD ? Gap.Word : Gap.Spacing);
  }
}
