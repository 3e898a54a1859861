import { ALPHABETIC, NUMERIC } from "../../src/base/character-properties";
import { CODE, DEFINITION, HEADING, LEAD, TEXT } from "../../src/document/block-format";
import { BLOCK, HAS_LINK, HAS_METADATA, HIDDEN, IS_CONTAINER } from "../../src/formats/html/constants";
import { SHARP, SPACE } from "../base/ascii";
import { EMPTY, Text, TextWriter } from "../base/text";
import { findAny } from "../base/unicode";
import { Element } from "./element";
import { hrefOf, isPermalink } from "./hyperlinks";
import { FIRST_FREE_EFFECT, HIDES, InlineTextWriter } from "./inline-flow";
import { Box, PageLayout, RawImage, RawLink } from "./layout";
import { Attr, Tag } from "./names";
import { oneLine } from "./plain-text";
import { integerIn, isAssetRelation, isPasswordType, isPicture, isUsedMetaName } from "./rules";
import { HtmlHandler } from "./tag-balancer";
import { TextBlockBuilder, TextContext } from "./text-block-builder";
import { parseHtml } from "./tokenizer";

/** Says whether the element's text is wanted too, as a title's is. */
declare function onMetadata(element: Element, box: Box): bool;
declare function onMetadataText(text: Text): void;

/** Each level of `srcdoc` is parsed once more. */
const MAX_EMBEDDED_DEPTH = 3;

const OPENS_BOX = FIRST_FREE_EFFECT;
const OPENS_LINK = FIRST_FREE_EFFECT << 1;
const OPENS_IGNORED = FIRST_FREE_EFFECT << 2;
const OPENS_SVG = FIRST_FREE_EFFECT << 3;

/** Builds a page's layout from the parser's events, in one pass, and tells the host of its metadata. */
export class LayoutBuilder implements HtmlHandler {
  readonly layout: PageLayout = new PageLayout();
  /** The `a` element that is open. */
  link: RawLink | null = null;
  private readonly writer: TextBlockBuilder = new TextBlockBuilder(this.layout.blocks);
  private readonly flow: InlineTextWriter = new InlineTextWriter(this.writer);
  private context: TextContext = new TextContext(new Box(0, new Element(0, 0), 0), null);
  private readonly linkText: TextWriter = new TextWriter();
  private linkStart: i32 = 0;
  private justClosedLink: bool = false;
  private readsMetadata: bool = false;
  private scriptCount: i32 = 0;
  private hiddenDepth: i32 = 0;
  private ignoredDepth: i32 = 0;
  /** Inside an SVG image or a frame's `srcdoc`, whose titles and ids are not the page's. */
  private embeddedDepth: i32 = 0;
  private lastTerm: i32 = -1;
  private cellsInRow: i32 = 0;
  /** Whether the next block of text is the first of a table row. */
  private leadPending: bool = false;

  constructor() {
    this.layout.boxes.push(this.context.box);
  }

  open(element: Element): void {
    let effects = this.hiddenDepth === 0 ? this.openShown(element) : 0;
    if (element.traits & HAS_LINK) effects |= this.openLink(element);
    if (element.traits & HIDDEN && !isShadowRoot(element)) effects |= HIDES;
    if (effects & HIDES) this.hiddenDepth++;
    element.effects = effects;
  }

  text(text: Text): void {
    if (this.hiddenDepth > 0) {
      if (this.readsMetadata) onMetadataText(text);
      return;
    }
    if (this.link) this.linkText.write(text);
    if (this.ignoredDepth === 0) this.flow.write(text, this.context.kind === CODE, this.link !== null);
    this.justClosedLink = false;
  }

  close(element: Element): void {
    const effects = element.effects;
    if (effects & HIDES) {
      this.hiddenDepth--;
      this.readsMetadata = false;
    }
    if (effects & OPENS_IGNORED) this.ignoredDepth--;
    if (effects & OPENS_LINK) this.closeLink();
    if (effects & OPENS_SVG) this.embeddedDepth--;
    this.flow.close(element);
    if (effects & OPENS_BOX) this.closeBox();
  }

  get isHidden(): bool {
    return this.hiddenDepth > 0;
  }

  finish(): PageLayout {
    this.endBlock();
    const boxes = this.layout.boxes;
    const blocks = this.layout.blocks;
    boxes[0].endBlock = blocks.length;
    for (let i = 0; i < boxes.length && boxes[i].firstBlock < blocks.length; i++)
      boxes[i].first = blocks[boxes[i].firstBlock];
    return this.layout;
  }

  private openShown(element: Element): i32 {
    const tag = element.name;
    const isOwn = this.embeddedDepth === 0;
    if (isOwn && this.mayDescribePage(element)) this.readsMetadata = onMetadata(element, this.context.box);
    let effects = element.traits & BLOCK || element.isContent ? this.openBox(element) : 0;
    const parent = element.parent;
    const startsLink = this.link !== null && this.linkText.length === 0;
    effects |= this.flow.open(element, parent ? parent.effects : 0, this.context.kind === CODE, startsLink);
    const id = element.attribute(Attr.ID) || (tag === Tag.A ? element.attribute(Attr.NAME) : null);
    if (id && !id.isEmpty && isOwn && tag !== Tag.HTML && tag !== Tag.BODY && tag !== Tag.MAIN)
      this.writer.recordId(id);
    if (element.isIgnored) {
      this.ignoredDepth++;
      effects |= OPENS_IGNORED;
    }
    if (tag === Tag.IMG || isPictureObject(element)) this.image(element);
    else if (tag === Tag.IFRAME) this.embed(element.value(Attr.SRCDOC));
    else if (tag === Tag.SVG) {
      this.embeddedDepth++;
      effects |= OPENS_SVG;
    }
    return effects;
  }

  /** Most scripts, links, inputs and `meta` elements say nothing of the page, and the host is spared them. */
  private mayDescribePage(element: Element): bool {
    const tag = element.name;
    if (element.attribute(Attr.ITEMPROP) || element.attribute(Attr.ITEMTYPE)) return true;
    if (tag === Tag.META) return hasUsedName(element);
    if (tag === Tag.LINK) return element.judge(Attr.REL, isAssetRelation) === 0;
    if (tag === Tag.INPUT) return element.judge(Attr.TYPE, isPasswordType) !== 0;
    if (tag === Tag.SCRIPT && !element.value(Attr.TYPE).is("application/ld+json")) return this.scriptCount++ === 0;
    return (element.traits & HAS_METADATA) !== 0;
  }

  private embed(html: Text): void {
    if (html.isEmpty || this.embeddedDepth >= MAX_EMBEDDED_DEPTH) return;
    this.embeddedDepth++;
    this.endBlock();
    parseHtml(html, false, this);
    this.endBlock();
    this.embeddedDepth--;
  }

  private endBlock(): void {
    const context = this.context;
    if (this.writer.end(context, this.leadPending && context.kind === TEXT ? LEAD : context.kind)) {
      if (context.kind === DEFINITION) this.lastTerm = this.layout.blocks.length - 1;
      this.leadPending = false;
    }
    if (this.link) this.linkText.push(u16(SPACE));
    this.linkStart = 0;
  }

  private openBox(element: Element): i32 {
    this.endBlock();
    const isFramesMain = element.name === Tag.MAIN && this.embeddedDepth > 0;
    const box = new Box(this.layout.boxes.length, isFramesMain ? asDiv(element) : element, this.layout.blocks.length);
    box.parent = this.context.box;
    this.layout.boxes.push(box);
    this.context = this.contextIn(box);
    if (box.tag === Tag.TR) this.cellsInRow = 0;
    if (box.tag === Tag.TD || box.tag === Tag.TH)
      this.leadPending = this.cellsInRow++ === 0 && (box.tag === Tag.TD || element.value(Attr.SCOPE).is("row"));
    return OPENS_BOX;
  }

  private contextIn(box: Box): TextContext {
    const outer = this.context;
    const context = new TextContext(box, outer);
    const element = box.element;
    const blocks = this.layout.blocks;
    const level =
      element.level || (element.value(Attr.ROLE).is("heading") ? element.judge(Attr.ARIA_LEVEL, integerIn) || 2 : 0);
    const isTerm = box.tag === Tag.DT || box.tag === Tag.SUMMARY;
    if (level > 0 || isTerm || box.tag === Tag.TR) {
      context.kind = level > 0 ? HEADING : isTerm ? DEFINITION : TEXT;
      context.level = level || outer.level;
      context.id = element.value(Attr.ID).isEmpty ? null : element.value(Attr.ID);
    } else if (box.tag === Tag.DD) {
      context.kind = TEXT;
      context.id = null;
      context.term = this.lastTerm;
    } else if (box.tag === Tag.PRE) context.kind = CODE;
    // A heading that is never closed must not swallow the paragraphs after it.
    else if (outer.kind === HEADING && box.tag === Tag.P && blocks.length > 0 && blocks.last.box === outer.box)
      context.kind = TEXT;
    return context;
  }

  private closeBox(): void {
    this.endBlock();
    const box = this.context.box;
    box.endBlock = this.layout.blocks.length;
    if (box.tag === Tag.TD || box.tag === Tag.TH) this.leadPending = false;
    this.context = changetype<TextContext>(this.context.outer);
  }

  private openLink(element: Element): i32 {
    const href = hrefOf(element);
    if (!href) return 0;
    const link = new RawLink(href, element, this.context.box, this.ignoredDepth > 0);
    this.layout.links.push(link);
    if (element.name === Tag.AREA) link.text = oneLine(element.value(Attr.ALT));
    if (element.name !== Tag.A) return 0;
    this.closeLink();
    // Adjacent links are usually separated by CSS alone, so their words must not be joined.
    if (this.justClosedLink && this.context.kind !== CODE) this.flow.writeUnit(SPACE);
    this.link = link;
    this.linkText.length = 0;
    this.linkStart = this.writer.length;
    return OPENS_LINK;
  }

  private closeLink(): void {
    const link = this.link;
    if (!link) return;
    const text = oneLine(this.linkText.view());
    link.text = text;
    const isMark = isPermalink(link);
    if (isMark)
      this.writer.recordPermalink(link.href.slice(link.href.find(SHARP) + 1, link.href.length), this.linkStart);
    this.link = null;
    this.justClosedLink = !isMark && (text.length > 2 || findAny(text, 0, ALPHABETIC | NUMERIC) < text.length);
  }

  private image(element: Element): void {
    const alt = element.value(Attr.ALT);
    if (this.link && !alt.isEmpty) {
      this.linkText.push(u16(SPACE));
      this.linkText.write(alt);
      this.linkText.push(u16(SPACE));
    }
    if (this.ignoredDepth > 0) return;
    const link = this.link;
    this.layout.images.push(
      new RawImage(element, this.layout.blocks.length, this.context.box, link ? link.href : EMPTY),
    );
  }
}

function hasUsedName(meta: Element): bool {
  const byName = meta.judge(Attr.NAME, isUsedMetaName) | meta.judge(Attr.PROPERTY, isUsedMetaName);
  return (byName | meta.judge(Attr.HTTP_EQUIV, isUsedMetaName)) !== 0;
}

function isPictureObject(element: Element): bool {
  return (
    element.name === Tag.OBJECT && (element.judge(Attr.TYPE, isPicture) | element.judge(Attr.DATA, isPicture)) !== 0
  );
}

function isShadowRoot(element: Element): bool {
  const mode = element.attribute(Attr.SHADOWROOTMODE) || element.attribute(Attr.SHADOWROOT);
  return element.name === Tag.TEMPLATE && mode !== null && !mode.isEmpty;
}

/** A frame's main content is not the page's. */
function asDiv(main: Element): Element {
  const div = new Element(0, 0);
  memory.copy(changetype<usize>(div), changetype<usize>(main), offsetof<Element>());
  div.name = Tag.DIV;
  div.traits |= IS_CONTAINER;
  return div;
}
