import {
  DEFINITION,
  HAS_ANCHOR,
  HEADING,
  LEVEL_SHIFT,
  LINKED,
  MAX_HEADING_LEVEL,
} from "../../src/document/block-format";
import { List } from "../base/list";
import { Block } from "../document/block";
import { BoxSet, PageLayout, TextBlock } from "./layout";
import { ListAndTableLookup } from "./lists-and-tables";
import { Tag } from "./names";

/** A heading that has begun, with the section that the text under it belongs to. */
@unmanaged
class OpenHeading {
  constructor(
    readonly level: i32,
    readonly section: i32,
  ) {}
}

/** Converts the text of the `kept` boxes to blocks. A block's section is the nearest heading or term with an anchor. */
export function toBlocks(layout: PageLayout, kept: BoxSet): List<Block> {
  const structure = new ListAndTableLookup(layout);
  const blocks = new List<Block>(layout.blocks.length);
  // By its index in the layout, the section of each term that is kept. Other blocks have -1.
  const termSections = new List<i32>(layout.blocks.length);
  const open = new List<OpenHeading>();
  open.push(new OpenHeading(0, -1));
  for (let i = 0; i < layout.blocks.length; i++) {
    const source = layout.blocks[i];
    termSections.push(-1);
    if (!kept.has(source.box)) continue;
    const block = toBlock(source);
    const own = block.hasAnchor ? blocks.length : -1;
    if (source.kind === HEADING) {
      while (open.length > 1 && open.last.level >= source.level) open.pop();
      open.push(new OpenHeading(source.level, max(own, open.last.section)));
    }
    const ofTerm = source.kind === HEADING || source.term < 0 ? -1 : termSections[source.term];
    block.section = max(own, max(ofTerm, open.last.section));
    if (source.kind === DEFINITION) termSections[i] = block.section;
    structure.place(block, source.box);
    blocks.push(block);
  }
  return blocks;
}

function toBlock(source: TextBlock): Block {
  const level = source.kind === HEADING ? max(1, min(source.level, MAX_HEADING_LEVEL)) : 0;
  const block = new Block(source.text, source.kind | (source.isLinked ? LINKED : 0) | (level << LEVEL_SHIFT));
  const anchor = source.anchor;
  if (anchor) {
    block.anchor = anchor;
    block.bits |= HAS_ANCHOR;
  }
  if (source.box.tag === Tag.P || source.box.tag === Tag.LI) block.flow = source.box.parent.index;
  return block;
}
