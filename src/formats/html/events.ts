import { type HtmlSource, kernel, listeners, type StartTag, startTagOf, withHtml } from "./kernel.ts";

/** Receives the parser's events in document order. Every opened element is closed, innermost first. */
export interface HtmlHandler {
  open(tag: StartTag): void;
  text?(text: string): void;
  close?(): void;
}

/** For work that needs every element. The handler must not parse HTML itself. */
export function parseHtml(source: HtmlSource, handler: HtmlHandler): void {
  withHtml(source, (html, { forwardEvents }) => {
    listeners.onOpen = (element) => handler.open(startTagOf(element));
    listeners.onText = (text) => handler.text?.(kernel.text(text));
    listeners.onClose = handler.close;
    forwardEvents(html, source.isXhtml);
  });
}
