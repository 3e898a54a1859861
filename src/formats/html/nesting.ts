import { Unreadable } from "../../document/document.ts";
import { type Attributes, NO_ATTRIBUTES, type RawAttributes } from "./attributes.ts";
import { type Element, FOREIGN, HOLDS_HTML, VOID } from "./elements.ts";

/** The work for a stray end tag grows with the depth. Sloppy pages that never close their tags reach hundreds. */
export const MAX_HTML_DEPTH = 5000;

/** Hears of a page in order. Every element that is opened is closed, the innermost first. */
export interface MarkupHandler {
  /** Called before `open`, with the tag's range in the source. Parsing is faster for a handler that leaves it out. */
  startTag?(tag: { name: string; attributes: RawAttributes; start: number; end: number }): void;
  open(element: Element, attributes: Attributes): void;
  text(text: string): void;
  close(element: Element): void;
}

/** Makes well-nested elements of tags, as a browser does for all but the most tangled markup. */
export class Nesting {
  readonly #handler: MarkupHandler;
  readonly #open: Element[] = [];
  /** For each open element that is foreign or holds HTML, whether it is foreign. */
  readonly #foreign: boolean[] = [];
  #hasForm = false;

  constructor(handler: MarkupHandler) {
    this.#handler = handler;
  }

  get isForeign(): boolean {
    return this.#foreign.length > 0 && this.#foreign[this.#foreign.length - 1];
  }

  start(element: Element, attributes: Attributes, closesItself: boolean): void {
    const open = this.#open;
    if (element.name === "form" && this.#hasForm) return;
    while (open.length > 0 && (element.ends & open[open.length - 1].endedBy) !== 0) this.#pop();
    if (open.length >= MAX_HTML_DEPTH)
      throw new Unreadable("too-large", `it nests deeper than ${MAX_HTML_DEPTH} elements`);
    open.push(element);
    if (element.traits & (FOREIGN | HOLDS_HTML)) this.#foreign.push((element.traits & FOREIGN) !== 0);
    if (element.name === "form") this.#hasForm = true;
    this.#handler.open(element, attributes);
    if (closesItself || element.traits & VOID) this.#pop();
  }

  end(element: Element): void {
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
    const element = this.#open.pop() as Element;
    if (element.traits & (FOREIGN | HOLDS_HTML)) this.#foreign.pop();
    if (element.name === "form") this.#hasForm = false;
    this.#handler.close(element);
  }
}
