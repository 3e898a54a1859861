import { decode } from "../decode.ts";
import { withLayout } from "../html/layout.ts";
import { checkSize } from "../limits.ts";
import { titleFromMetadata } from "../metadata.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";

/** HTML that was written for Word or Excel to open. It has no site around it, so all of its text counts. */
export function readOfficeHtml({ body, charset }: DocumentFile): ReaderResult {
  return withLayout({ markup: decode(body, charset), isXhtml: false }, {}, (layout) => {
    const blocks = layout.read(layout.toBlocks(layout.allBoxes()));
    checkSize(0, blocks.length);
    // Word and Excel do not scroll to a URL's fragment.
    for (const block of blocks) block.anchor = undefined;
    return { title: titleFromMetadata(layout.metadata.title), blocks };
  });
}
