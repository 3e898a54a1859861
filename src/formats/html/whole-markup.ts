import { readMarkup } from "./markup.ts";
import { Scanner } from "./scanner.ts";
import { xhtmlToHtml } from "./xhtml.ts";

/** Scans XHTML that has no menus to leave out: a chapter of a book, or what Markdown renders to. */
export function scanWhole(markup: string): Pick<Scanner, "head" | "layout"> & { content: boolean[] } {
  const scanner = new Scanner();
  readMarkup(xhtmlToHtml(markup), scanner);
  scanner.finish();
  const { head, layout } = scanner;
  return { head, layout, content: layout.boxes.map(() => true) };
}
