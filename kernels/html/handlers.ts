// The handlers of the parser's events that work for the host.
import { MARKED_CONTENT, MARKED_IGNORED } from "../../src/formats/html/constants";
import { Span } from "../base/memory";
import { Text } from "../base/text";
import { Element } from "./element";
import { RawLink } from "./layout";
import { LayoutBuilder } from "./layout-builder";
import { HtmlHandler } from "./tag-balancer";

declare function onOpen(element: Element): void;
declare function onText(text: Text): void;
declare function onClose(): void;
/** `block` is the index in the layout of the block that the text goes into. */
declare function onTextNode(text: Text, block: i32, link: RawLink | null): void;

/** Passes every event on to the host. */
export class EventForwarder implements HtmlHandler {
  open(element: Element): void {
    onOpen(element);
  }

  text(text: Text): void {
    onText(text);
  }

  close(_element: Element): void {
    onClose();
  }
}

/** Marks the elements that the owner's selectors have matched. `marks` has a byte for each element, in their order. */
export class ElementMarker implements HtmlHandler {
  constructor(
    private readonly builder: LayoutBuilder,
    private readonly marks: Span,
  ) {}

  open(element: Element): void {
    const mark = load<u8>(this.marks.start++);
    if (mark & MARKED_CONTENT) element.isContent = true;
    if (mark & MARKED_IGNORED) element.isIgnored = true;
    this.builder.open(element);
  }

  text(text: Text): void {
    this.builder.text(text);
  }

  close(element: Element): void {
    this.builder.close(element);
  }
}

/** Also tells the host which block and which link each text node goes into. */
export class TextNodeReporter implements HtmlHandler {
  constructor(private readonly builder: LayoutBuilder) {}

  open(element: Element): void {
    this.builder.open(element);
  }

  text(text: Text): void {
    if (!this.builder.isHidden) onTextNode(text, this.builder.layout.blocks.length, this.builder.link);
    this.builder.text(text);
  }

  close(element: Element): void {
    this.builder.close(element);
  }
}
