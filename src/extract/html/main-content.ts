import { type BoxRole, roleOf } from "./box-roles.ts";
import { type Box, CONTENT_ATTRIBUTE, type Layout, type TextBlock } from "./layout.ts";

/** A block with fewer characters than this outside links is a label or a link, and counts little towards prose. */
const MIN_PROSE_LENGTH = 40;
/** A box that holds this share of the page's prose is content, whatever it is called. */
const CONTENT_SHARE = 0.5;
/** Shares mean little on a page with less prose than this. */
const MIN_PAGE_PROSE = 200;

/** Sums a measure over the blocks of any box, in constant time. */
export class BlockSums {
  readonly #totals: Float64Array;

  constructor(blocks: readonly TextBlock[], measure: (block: TextBlock, index: number) => number) {
    this.#totals = new Float64Array(blocks.length + 1);
    for (let i = 0; i < blocks.length; i++) this.#totals[i + 1] = this.#totals[i] + measure(blocks[i], i);
  }

  in({ firstBlock, endBlock }: Box): number {
    return this.#totals[endBlock] - this.#totals[firstBlock];
  }
}

export function proseLength({ text, linkLength }: TextBlock): number {
  const own = text.length - linkLength;
  return own >= MIN_PROSE_LENGTH && own > linkLength ? own : own / 4;
}

export interface Selection {
  /** Whether each block is main content. */
  blocks: boolean[];
  /** Whether each box lies in the main content. */
  boxes: boolean[];
}

/** Finds what a reader came for. When unsure, it keeps the text. */
export function selectContent(layout: Layout, _isArticle: boolean): Selection {
  const { boxes, blocks } = layout;
  const chosen = boxes.map(({ attributes }) => attributes[CONTENT_ATTRIBUTE] !== undefined);
  if (chosen.includes(true)) return select(layout, within(boxes, chosen));

  const roles = rolesOf(layout);
  const kept = withoutFurniture(layout, roles);
  const prose = new BlockSums(blocks, (block) => (kept[block.box] ? proseLength(block) : 0));
  const mains = boxes.map((box, i) => roles[i] === "main" && prose.in(box) > 0.2 * prose.in(boxes[0]));
  const inMain = mains.includes(true) ? within(boxes, mains) : kept;
  return select(
    layout,
    kept.map((isKept, i) => isKept && inMain[i]),
  );
}

function select({ blocks }: Layout, boxes: boolean[]): Selection {
  return { boxes, blocks: blocks.map(({ box }) => boxes[box]) };
}

/** Whether each box is one of the `marked`, or inside one. */
function within(boxes: readonly Box[], marked: readonly boolean[]): boolean[] {
  const inside = [...marked];
  for (let i = 1; i < boxes.length; i++) inside[i] ||= inside[boxes[i].parent];
  return inside;
}

function rolesOf({ boxes, blocks }: Layout): BoxRole[] {
  const roles: BoxRole[] = ["plain"];
  const inContent = [false];
  for (let i = 1; i < boxes.length; i++) {
    const box = boxes[i];
    roles[i] = roleOf(box, box.endBlock > box.firstBlock ? blocks[box.firstBlock] : undefined, inContent[box.parent]);
    inContent[i] = inContent[box.parent] || roles[i] === "main" || roles[i] === "article" || box.tag === "section";
  }
  return roles;
}

/** Whether each box lies outside all furniture. */
function withoutFurniture({ boxes, blocks }: Layout, roles: readonly BoxRole[]): boolean[] {
  const holdsMain = roles.map((role) => role === "main");
  for (let i = boxes.length - 1; i > 0; i--) holdsMain[boxes[i].parent] ||= holdsMain[i];
  const prose = new BlockSums(blocks, proseLength);
  const total = prose.in(boxes[0]);
  const dropped = boxes.map((box, i) => {
    if ((roles[i] !== "furniture" && roles[i] !== "likely-furniture") || holdsMain[i]) return false;
    // An unclosed tag, or a name like "content-and-sidebar", can put the whole page inside furniture.
    return total < MIN_PAGE_PROSE || prose.in(box) < total * (roles[i] === "furniture" ? 0.9 : CONTENT_SHARE);
  });
  return within(boxes, dropped).map((isDropped) => !isDropped);
}
