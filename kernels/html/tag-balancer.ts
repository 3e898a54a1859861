import { FOREIGN, INTEGRATION_POINT, MAX_HTML_DEPTH, VOID } from "../../src/formats/html/constants";
import { List } from "../base/list";
import { Text } from "../base/text";
import { Element } from "./element";
import { Tag } from "./names";

/** It throws. */
declare function refuseDepth(): void;

/** Receives the parser's events in document order. Every opened element is closed, innermost first. */
export interface HtmlHandler {
  open(element: Element): void;
  text(text: Text): void;
  close(element: Element): void;
}

/**
 * The HTML standard's tree construction stage, simplified: it implies and drops end tags, but never moves an element.
 * It emits events and builds no tree.
 */
@unmanaged
export class TagBalancer {
  private current: Element | null = null;
  private depth: i32 = 0;
  /** One entry for each open foreign element (true) or HTML integration point (false). */
  private readonly foreign: List<bool> = new List<bool>();
  private hasForm: bool = false;

  constructor(private readonly handler: HtmlHandler) {}

  @inline get isForeign(): bool {
    return this.foreign.length > 0 && this.foreign.last;
  }

  start(element: Element, closesItself: bool): void {
    if (element.name === Tag.FORM && this.hasForm) return;
    for (let open = this.current; open && element.impliesEndOf(open); open = this.current) this.pop();
    if (this.depth++ >= MAX_HTML_DEPTH) refuseDepth();
    element.parent = this.current;
    this.current = element;
    if (element.traits & (FOREIGN | INTEGRATION_POINT)) this.foreign.push((element.traits & FOREIGN) !== 0);
    if (element.name === Tag.FORM) this.hasForm = true;
    this.handler.open(element);
    if (closesItself || element.traits & VOID) this.pop();
  }

  /** False if no element of that name is open. */
  end(name: u64): bool {
    let open = this.current;
    while (open && open.name !== name) open = open.parent;
    if (!open) return false;
    while (this.current !== open.parent) this.pop();
    return true;
  }

  finish(): void {
    while (this.current) this.pop();
  }

  private pop(): void {
    const element = changetype<Element>(this.current);
    this.current = element.parent;
    this.depth--;
    if (element.traits & (FOREIGN | INTEGRATION_POINT)) this.foreign.pop();
    if (element.name === Tag.FORM) this.hasForm = false;
    this.handler.close(element);
  }
}
