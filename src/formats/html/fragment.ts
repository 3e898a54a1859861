import type { Block } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { selectContent } from "./main-content.ts";
import { readMarkup } from "./markup.ts";
import { Scanner } from "./scanner.ts";
import { toBlocks } from "./sections.ts";

/** The title and main content of markup that no server gave, and whose links therefore lead nowhere. */
export function readFragment(html: string): { title: string; blocks: Block[] } {
  const scanner = new Scanner();
  readMarkup(html, scanner);
  scanner.finish();
  const blocks = toBlocks(scanner.layout, selectContent(scanner.layout, true));
  return { title: asTitle(scanner.head.title || blocks.find(({ kind }) => kind === "heading")?.text || ""), blocks };
}
