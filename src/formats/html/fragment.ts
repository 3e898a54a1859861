import type { Block } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { toBlocks } from "./blocks.ts";
import { xhtmlToHtml } from "./decode.ts";
import { LayoutBuilder } from "./layout-builder.ts";
import { selectContent } from "./main-content.ts";
import { parseHtml } from "./tokenizer.ts";

/** The title and main content of HTML that has no URL of its own. Links and images are left out. */
export function readFragment(html: string): { title: string; blocks: Block[] } {
  const { metadata, layout } = buildLayout(html);
  const blocks = toBlocks(layout, selectContent(layout, true));
  return { title: asTitle(metadata.title || blocks.find(({ kind }) => kind === "heading")?.text || ""), blocks };
}

/** Parses XHTML that has no boilerplate, such as an EPUB chapter or rendered Markdown. Every box counts as content. */
export function parseContentOnly(xhtml: string): Pick<LayoutBuilder, "metadata" | "layout"> & { content: boolean[] } {
  const { metadata, layout } = buildLayout(xhtmlToHtml(xhtml));
  return { metadata, layout, content: layout.boxes.map(() => true) };
}

function buildLayout(html: string): LayoutBuilder {
  const builder = new LayoutBuilder();
  parseHtml(html, builder);
  builder.finish();
  return builder;
}
