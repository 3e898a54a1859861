import { Parser } from "htmlparser2";
import { Scanner } from "./scanner.ts";

/** Scans markup that has no menus to leave out: a chapter of a book, or what Markdown renders to. */
export function scanWhole(markup: string): Pick<Scanner, "head" | "layout"> & { content: boolean[] } {
  const scanner = new Scanner();
  // In XHTML, `<title/>` and `<script/>` close themselves.
  new Parser(scanner, { recognizeSelfClosing: true }).end(markup);
  scanner.finish();
  const { head, layout } = scanner;
  return { head, layout, content: layout.boxes.map(() => true) };
}
