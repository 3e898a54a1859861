import { UnreadableDocumentError } from "../../document/document.ts";
import { type Attributes, NO_ATTRIBUTES, type RawAttributes } from "./attributes.ts";
import { type ElementType, FOREIGN, INTEGRATION_POINT, VOID } from "./elements.ts";

/** An unmatched end tag costs time in proportion to the depth. Real pages with unclosed tags reach hundreds. */
const MAX_HTML_DEPTH = 5000;

/** Receives the parser's events in document order. Every opened element is closed, innermost first. */
export interface HtmlHandler {
  /** Called before `open`, with the tag's range in the source. Parsing is faster for a handler that leaves it out. */
  startTag?(tag: { name: string; attributes: RawAttributes; start: number; end: number }): void;
  open(element: ElementType, attributes: Attributes): void;
  text(text: string): void;
  close(element: ElementType): void;
}

/**
 * The HTML standard's tree construction stage, simplified: it implies and drops end tags, but never moves an element.
 * It emits events and builds no nodes.
 */
export class TagBalancer {
  readonly #handler: HtmlHandler;
  readonly #open: ElementType[] = [];
  /** One entry for each open foreign element (true) or HTML integration point (false). */
  readonly #foreign: boolean[] = [];
  #hasForm = false;

  constructor(handler: HtmlHandler) {
    this.#handler = handler;
  }

  get isForeign(): boolean {
    return this.#foreign.length > 0 && this.#foreign[this.#foreign.length - 1];
  }

  start(element: ElementType, attributes: Attributes, closesItself: boolean): void {
    const open = this.#open;
    if (element.name === "form" && this.#hasForm) return;
    while (open.length > 0 && (element.ends & open[open.length - 1].endedBy) !== 0) this.#pop();
    if (open.length >= MAX_HTML_DEPTH)
      throw new UnreadableDocumentError("too-large", `it nests deeper than ${MAX_HTML_DEPTH} elements`);
    open.push(element);
    if (element.traits & (FOREIGN | INTEGRATION_POINT)) this.#foreign.push((element.traits & FOREIGN) !== 0);
    if (element.name === "form") this.#hasForm = true;
    this.#handler.open(element, attributes);
    if (closesItself || element.traits & VOID) this.#pop();
  }

  end(element: ElementType): void {
    const open = this.#open;
    let depth = open.length - 1;
    while (depth >= 0 && open[depth].name !== element.name) depth--;
    if (depth >= 0) while (open.length > depth) this.#pop();
    else if (element.name === "p" || element.name === "br") this.start(element, NO_ATTRIBUTES, true);
  }

  finish(): void {
    while (this.#open.length > 0) this.#pop();
  }

  #pop(): void {
    const element = this.#open.pop() as ElementType;
    if (element.traits & (FOREIGN | INTEGRATION_POINT)) this.#foreign.pop();
    if (element.name === "form") this.#hasForm = false;
    this.#handler.close(element);
  }
}
