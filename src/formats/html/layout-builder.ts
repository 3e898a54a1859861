import { oneLine } from "../../document/plain-text.ts";
import { type Attributes, NO_ATTRIBUTES } from "./attributes.ts";
import { BLOCK, type ElementType, HAS_LINK, HAS_METADATA, HIDDEN } from "./elements.ts";
import { hrefOf, isPermalink } from "./hyperlinks.ts";
import { FIRST_FREE_EFFECT, HIDES, InlineTextWriter } from "./inline-flow.ts";
import type { PageLayout, RawLink } from "./layout.ts";
import { PageMetadataCollector } from "./page-metadata.ts";
import type { HtmlHandler } from "./tag-balancer.ts";
import { TextBlockBuilder, type TextContext } from "./text-block-builder.ts";
import { parseHtml } from "./tokenizer.ts";

/** Each level of `srcdoc` is parsed once more. */
const MAX_EMBEDDED_DEPTH = 3;

const OPENS_BOX = FIRST_FREE_EFFECT;
const OPENS_LINK = FIRST_FREE_EFFECT << 1;
const OPENS_IGNORED = FIRST_FREE_EFFECT << 2;
const OPENS_SVG = FIRST_FREE_EFFECT << 3;

/** Builds a page's layout and metadata from the parser's events, in one pass. */
export class LayoutBuilder implements HtmlHandler {
  readonly metadata = new PageMetadataCollector();
  readonly #writer = new TextBlockBuilder();
  readonly #flow = new InlineTextWriter(this.#writer);
  readonly layout: PageLayout = {
    boxes: [{ tag: "", attributes: NO_ATTRIBUTES, parent: 0, firstBlock: 0, endBlock: 0 }],
    blocks: this.#writer.blocks,
    links: [],
    images: [],
  };

  /** For each open element, the effects that its end tag must undo. The first stands for the page. */
  readonly #open: number[] = [0];
  readonly #outerContexts: TextContext[] = [];
  #context: TextContext = { box: 0, kind: "text", level: 0, id: undefined, term: -1 };
  #link: RawLink | null = null;
  #linkStart = 0;
  #justClosedLink = false;
  #hiddenDepth = 0;
  #ignoredDepth = 0;
  /** Inside an SVG image or a frame's `srcdoc`, whose titles and ids are not the page's. */
  #embeddedDepth = 0;
  #lastTerm = -1;
  #cellsInRow = 0;
  /** Whether the next block of text is the first of a table row. */
  #leadPending = false;

  open(element: ElementType, attributes: Attributes): void {
    const { name, traits } = element;
    let effects = 0;
    if (this.#hiddenDepth === 0) {
      const isOwn = this.#embeddedDepth === 0;
      if (isOwn && (traits & HAS_METADATA || attributes.itemprop || attributes.itemtype))
        this.metadata.open(name, attributes, this.#context.box);
      const id = attributes.id ?? (name === "a" ? attributes.other.name : undefined);
      if (traits & BLOCK || attributes.isContent) effects |= this.#openBox(element, attributes);
      const parent = this.#open[this.#open.length - 1];
      effects |= this.#flow.open(element, attributes, parent, this.#context.kind === "code", this.#link?.text === "");
      if (id && isOwn && name !== "html" && name !== "body" && name !== "main") this.#writer.recordId(id);
      if (attributes.isIgnored) effects |= OPENS_IGNORED;
      if (effects & OPENS_IGNORED) this.#ignoredDepth++;
      if (name === "img") this.#image(attributes);
      else if (name === "svg") {
        this.#embeddedDepth++;
        effects |= OPENS_SVG;
      } else if (name === "iframe" && attributes.other.srcdoc) this.#embed(attributes.other.srcdoc);
    }
    if (traits & HAS_LINK) effects |= this.#openLink(name, attributes);
    if (traits & HIDDEN && !(name === "template" && (attributes.other.shadowrootmode ?? attributes.other.shadowroot)))
      effects |= HIDES;
    if (effects & HIDES) this.#hiddenDepth++;
    this.#open.push(effects);
  }

  text(text: string): void {
    if (this.#hiddenDepth > 0) {
      this.metadata.text(text);
      return;
    }
    if (this.#link) this.#link.text += text;
    if (this.#ignoredDepth === 0) this.#flow.write(text, this.#context.kind === "code", this.#link !== null);
    this.#justClosedLink = false;
  }

  close(element: ElementType): void {
    const effects = this.#open.pop() ?? 0;
    if (effects & HIDES) {
      this.#hiddenDepth--;
      this.metadata.close();
    }
    if (effects & OPENS_IGNORED) this.#ignoredDepth--;
    if (effects & OPENS_LINK) this.#closeLink();
    if (effects & OPENS_SVG) this.#embeddedDepth--;
    this.#flow.close(element, effects);
    if (effects & OPENS_BOX) this.#closeBox();
  }

  finish(): void {
    this.#endBlock();
    this.layout.boxes[0].endBlock = this.layout.blocks.length;
  }

  #embed(html: string): void {
    if (this.#embeddedDepth >= MAX_EMBEDDED_DEPTH) return;
    this.#embeddedDepth++;
    this.#endBlock();
    parseHtml(html, this);
    this.#endBlock();
    this.#embeddedDepth--;
  }

  #endBlock(): void {
    const context = this.#context;
    if (this.#writer.end(context, this.#leadPending && context.kind === "text" ? "lead" : context.kind)) {
      if (context.kind === "definition") this.#lastTerm = this.layout.blocks.length - 1;
      this.#leadPending = false;
    }
    if (this.#link) this.#link.text += " ";
    this.#linkStart = 0;
  }

  #openBox({ name, level: tagLevel }: ElementType, attributes: Attributes): number {
    // A frame's main content is not the page's.
    const tag = name === "main" && this.#embeddedDepth > 0 ? "div" : name;
    this.#endBlock();
    const { boxes, blocks } = this.layout;
    const outer = this.#context;
    const context = { box: boxes.length, kind: outer.kind, level: outer.level, id: outer.id, term: outer.term };
    boxes.push({ tag, attributes, parent: outer.box, firstBlock: blocks.length, endBlock: blocks.length });
    const level = tagLevel || (attributes.role === "heading" ? Number(attributes.other["aria-level"]) || 2 : 0);
    const isTerm = tag === "dt" || tag === "summary";
    if (level > 0 || isTerm || tag === "tr") {
      context.kind = level > 0 ? "heading" : isTerm ? "definition" : "text";
      context.level = level || outer.level;
      context.id = attributes.id || undefined;
    } else if (tag === "dd") {
      context.kind = "text";
      context.id = undefined;
      context.term = this.#lastTerm;
    } else if (tag === "pre") context.kind = "code";
    // A heading that is never closed must not swallow the paragraphs after it.
    else if (outer.kind === "heading" && tag === "p" && blocks.at(-1)?.box === outer.box) context.kind = "text";
    if (tag === "tr") this.#cellsInRow = 0;
    if (tag === "td" || tag === "th")
      this.#leadPending = this.#cellsInRow++ === 0 && (tag === "td" || attributes.other.scope === "row");
    this.#outerContexts.push(outer);
    this.#context = context;
    return OPENS_BOX;
  }

  #closeBox(): void {
    this.#endBlock();
    const box = this.layout.boxes[this.#context.box];
    box.endBlock = this.layout.blocks.length;
    if (box.tag === "td" || box.tag === "th") this.#leadPending = false;
    this.#context = this.#outerContexts.pop() ?? this.#context;
  }

  #openLink(name: string, attributes: Attributes): number {
    const href = hrefOf(name, attributes);
    if (href === undefined) return 0;
    const link = {
      href,
      text: name === "area" ? oneLine(attributes.other.alt ?? "") : "",
      attributes,
      box: this.#context.box,
      ignored: this.#ignoredDepth > 0,
    };
    this.layout.links.push(link);
    if (name !== "a") return 0;
    this.#closeLink();
    // Adjacent links are usually separated by CSS alone, so their words must not be joined.
    if (this.#justClosedLink && this.#context.kind !== "code") this.#writer.write(" ", false);
    this.#link = link;
    this.#linkStart = this.#writer.length;
    return OPENS_LINK;
  }

  #closeLink(): void {
    const link = this.#link;
    if (!link) return;
    link.text = oneLine(link.text);
    const isMark = isPermalink(link);
    if (isMark) this.#writer.recordPermalink(link.href.slice(link.href.indexOf("#") + 1), this.#linkStart);
    this.#link = null;
    this.#justClosedLink = !isMark && (link.text.length > 2 || /[\p{L}\p{N}]/u.test(link.text));
  }

  #image(attributes: Attributes): void {
    if (this.#link && attributes.other.alt) this.#link.text += ` ${attributes.other.alt} `;
    if (this.#ignoredDepth === 0)
      this.layout.images.push({ attributes, block: this.layout.blocks.length, box: this.#context.box });
  }
}
