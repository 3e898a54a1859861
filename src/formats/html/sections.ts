import { type Block, MAX_HEADING_LEVEL } from "../../document/document.ts";
import type { PageLayout } from "./layout.ts";
import { Structure } from "./structure.ts";

/** The blocks of the kept boxes, each knowing the nearest heading or term above it that can be linked to. */
export function toBlocks(layout: PageLayout, kept: readonly boolean[]): Block[] {
  const { blocks: all, boxes } = layout;
  const structure = new Structure(layout);
  const blocks: Block[] = [];
  const indexes = new Map<number, number>();
  // For each level of heading that is open, the section that text under it belongs to.
  const open: { level: number; section: number | undefined }[] = [];
  for (const [rawIndex, { kind, text, anchor, level, term, linkLength, box }] of all.entries()) {
    if (!kept[box]) continue;
    const own = anchor === undefined ? undefined : blocks.length;
    if (kind === "heading") {
      while ((open.at(-1)?.level ?? 0) >= level) open.pop();
      open.push({ level, section: own ?? open.at(-1)?.section });
    }
    if (kind === "definition") indexes.set(rawIndex, blocks.length);
    const ofTerm = kind === "heading" ? undefined : blocks[indexes.get(term) ?? -1]?.section;
    const ofHeading = open.at(-1)?.section;
    const section = own ?? (ofTerm !== undefined && ofTerm > (ofHeading ?? -1) ? ofTerm : ofHeading);
    const flow = boxes[box].tag === "p" || boxes[box].tag === "li" ? boxes[box].parent : undefined;
    blocks.push({
      kind,
      text,
      anchor,
      section,
      linked: linkLength * 2 > text.length,
      flow,
      level: kind === "heading" ? Math.max(1, Math.min(Math.trunc(level), MAX_HEADING_LEVEL)) : undefined,
      item: structure.nextItem(box),
      cell: structure.cellOf(box),
    });
  }
  return blocks;
}
