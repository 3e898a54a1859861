import type { Block } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { type BoxSet, type PageLayout, withLayout } from "./layout.ts";

/** The title and main content of HTML that has no URL of its own. Links and images are left out. */
export function readFragment(markup: string): { title: string; blocks: Block[] } {
  return withLayout({ markup, isXhtml: false }, {}, (layout) => {
    const blocks = layout.read(layout.toBlocks(layout.selectContent(true)));
    return {
      title: asTitle(layout.metadata.title || blocks.find(({ kind }) => kind === "heading")?.text || ""),
      blocks,
    };
  });
}

/** Parses XHTML that has no boilerplate, such as an EPUB chapter or rendered Markdown. Every box counts as content. */
export function withContentOnly<Result>(
  markup: string,
  work: (blocks: Block[], layout: PageLayout, content: BoxSet) => Result,
): Result {
  return withLayout({ markup, isXhtml: true }, {}, (layout) => {
    const content = layout.allBoxes();
    return work(layout.read(layout.toBlocks(content)), layout, content);
  });
}
