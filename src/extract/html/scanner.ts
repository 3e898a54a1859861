import { Unreadable } from "../document.ts";
import { oneLine } from "../plain-text.ts";
import { BlockWriter, type TextContext } from "./block-writer.ts";
import { Head } from "./head.ts";
import {
  type Attributes,
  CONTENT_ATTRIBUTE,
  IGNORE_ATTRIBUTE,
  type Layout,
  type MarkupHandler,
  type RawLink,
} from "./layout.ts";

/** The parser's work for each tag grows with the depth. Sloppy pages that never close their tags reach hundreds. */
export const MAX_HTML_DEPTH = 5000;

const words = (list: string): Set<string> => new Set(list.split(/\s+/));
const BLOCK_TAGS = words(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noframes noscript ol p pre
  search section summary table tbody td tfoot th thead tr ul xmp`);
/** Elements whose text no reader reads as part of the page. */
const MUTE_TAGS = words(
  "annotation audio canvas datalist iframe noembed rp rt script select style svg template textarea title video",
);
const SPACED_TAGS = words("br button img input label option");
const PAGE_TAGS = words("html body main");
const FOR_SCREEN_READERS = /\b(?:sr-only|visually-?hidden|screen-reader-text|material-(?:icons|symbols))/;

const OPENS_BOX = 1;
const OPENS_LINK = 2;
const MUTES = 4;
const IGNORES = 8;

/** Reads a page's markup in one pass. */
export class Scanner implements MarkupHandler {
  readonly head = new Head();
  readonly #writer = new BlockWriter();
  readonly layout: Layout = {
    boxes: [{ tag: "", attributes: {}, parent: 0, firstBlock: 0, endBlock: 0 }],
    blocks: this.#writer.blocks,
    links: [],
    images: [],
  };

  /** For each open element, what closing it must undo. */
  readonly #open: number[] = [];
  readonly #outerContexts: TextContext[] = [];
  #context: TextContext = { box: 0, kind: "text", level: 0, id: undefined, term: -1 };
  #link: RawLink | null = null;
  #linkStart = 0;
  #justClosedLink = false;
  #muted = 0;
  #ignored = 0;
  #lastTerm = -1;
  #cellsInRow = 0;
  #leadPending = false;

  onopentag(name: string, attributes: Attributes): void {
    if (this.#open.length >= MAX_HTML_DEPTH)
      throw new Unreadable("too-large", `it nests deeper than ${MAX_HTML_DEPTH} elements`);
    let effects = 0;
    this.head.open(name, attributes, this.#muted > 0, this.#context.box);
    if (this.#muted === 0) {
      const id = attributes.id ?? (name === "a" ? attributes.name : undefined);
      if (isBox(name, attributes)) effects |= this.#openBox(name, attributes);
      else if (SPACED_TAGS.has(name)) this.#writer.write(name === "br" ? "\n" : " ", false);
      else if (name === "span" && attributes.class && FOR_SCREEN_READERS.test(attributes.class)) effects |= MUTES;
      if (id && !PAGE_TAGS.has(name)) this.#writer.sawId(id);
      if (attributes[IGNORE_ATTRIBUTE] !== undefined) effects |= IGNORES;
      if (effects & IGNORES) this.#ignored++;
      if (name === "img") this.#image(attributes);
    }
    effects |= this.#openLink(name, attributes);
    if (MUTE_TAGS.has(name)) effects |= MUTES;
    if (effects & MUTES) this.#muted++;
    this.#open.push(effects);
  }

  ontext(text: string): void {
    if (this.#muted > 0) {
      this.head.text(text);
      return;
    }
    if (this.#link) this.#link.text += text;
    if (this.#ignored === 0) this.#writer.write(text, this.#link !== null);
    this.#justClosedLink = false;
  }

  onclosetag(name: string): void {
    const effects = this.#open.pop() ?? 0;
    if (effects & MUTES) {
      this.#muted--;
      this.head.close();
    }
    if (effects & IGNORES) this.#ignored--;
    if (effects & OPENS_LINK) this.#closeLink();
    if (effects & OPENS_BOX) this.#closeBox();
    else if (name === "button" || name === "label") this.#writer.write(" ", false);
  }

  finish(): void {
    while (this.#open.length > 0) this.onclosetag("");
    this.#endBlock();
    this.layout.boxes[0].endBlock = this.layout.blocks.length;
  }

  #endBlock(): void {
    const context = this.#context;
    const isLead = this.#leadPending && context.kind === "text";
    if (this.#writer.end(isLead ? { ...context, kind: "lead" } : context)) {
      if (context.kind === "definition") this.#lastTerm = this.layout.blocks.length - 1;
      this.#leadPending = false;
    }
    if (this.#link) this.#link.text += " ";
    this.#linkStart = 0;
  }

  #openBox(tag: string, attributes: Attributes): number {
    this.#endBlock();
    const { boxes, blocks } = this.layout;
    const outer = this.#context;
    const context = { ...outer, box: boxes.length };
    boxes.push({ tag, attributes, parent: outer.box, firstBlock: blocks.length, endBlock: blocks.length });
    const level = /^h[1-6]$/.test(tag)
      ? Number(tag[1])
      : attributes.role === "heading"
        ? Number(attributes["aria-level"]) || 2
        : 0;
    const id = attributes.id || undefined;
    if (level > 0) Object.assign(context, { kind: "heading", level, id });
    else if (tag === "dt" || tag === "summary") Object.assign(context, { kind: "definition", id });
    else if (tag === "dd") Object.assign(context, { kind: "text", id: undefined, term: this.#lastTerm });
    else if (tag === "pre") context.kind = "code";
    else if (tag === "tr") Object.assign(context, { kind: "text", id });
    // A heading that is never closed must not swallow the paragraphs after it.
    else if (outer.kind === "heading" && tag === "p" && blocks.at(-1)?.box === outer.box) context.kind = "text";
    if (tag === "tr") this.#cellsInRow = 0;
    if (tag === "td" || tag === "th")
      this.#leadPending = this.#cellsInRow++ === 0 && (tag === "td" || attributes.scope === "row");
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
    const isFrame = name === "frame" || name === "iframe";
    const href = isFrame
      ? attributes.src
      : name === "a" || name === "area"
        ? (attributes.href ?? attributes["xlink:href"])
        : undefined;
    if (href === undefined) return 0;
    const link = {
      href,
      text: attributes.alt ?? "",
      attributes,
      box: this.#context.box,
      ignored: this.#ignored > 0,
    };
    this.layout.links.push(link);
    if (name !== "a") return 0;
    // Style sheets set links apart that the markup runs together.
    if (this.#justClosedLink && this.#context.kind !== "code") this.#writer.write(" ", false);
    this.#link = link;
    this.#linkStart = this.#writer.length;
    return OPENS_LINK;
  }

  #closeLink(): void {
    const link = this.#link;
    if (!link) return;
    link.text = oneLine(link.text);
    const isSign = link.text.length <= 2 && !/[\p{L}\p{N}]/u.test(link.text);
    if (isSign && /^#./.test(link.href)) this.#writer.sawPermalink(link.href.slice(1), this.#linkStart);
    this.#link = null;
    this.#justClosedLink = !isSign;
  }

  #image(attributes: Attributes): void {
    if (this.#link && attributes.alt) this.#link.text += ` ${attributes.alt} `;
    if (this.#ignored === 0)
      this.layout.images.push({ attributes, block: this.layout.blocks.length, box: this.#context.box });
  }
}

function isBox(name: string, attributes: Attributes): boolean {
  return BLOCK_TAGS.has(name) || name.includes("-") || attributes[CONTENT_ATTRIBUTE] !== undefined;
}
