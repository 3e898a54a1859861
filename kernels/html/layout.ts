// A parsed page: its blocks of text, and a tree of the block-level elements around them.
import { DEFINITION, HEADING } from "../../src/document/block-format";
import { List, zeros } from "../base/list";
import { EMPTY, Text } from "../base/text";
import { Element } from "./element";
import { Tag } from "./names";

/** A block with fewer characters than this outside links is a label or a link, and not running prose. */
export const MIN_PROSE_LENGTH = 50;

/** A block-level element. */
@unmanaged
export class Box {
  /** Box 0 stands for the page, and is its own parent. */
  parent: Box = this;
  /** The blocks inside it are those from `firstBlock` up to `endBlock`. */
  endBlock: i32;
  /** The block at `firstBlock`, which is the next one if the box is empty. */
  first: TextBlock | null = null;
  role: i32 = 0;

  constructor(
    /** Its place among the boxes, which are in document order. */
    readonly index: i32,
    readonly element: Element,
    readonly firstBlock: i32,
  ) {
    this.endBlock = firstBlock;
  }

  @inline get tag(): u64 {
    return this.element.name;
  }

  /** Whether it is an `h1` that is no link. A site's name is often one that is. */
  get isOwnTitle(): bool {
    const first = this.first;
    return this.tag === Tag.H1 && first !== null && first.linkLength === 0;
  }
}

@unmanaged
export class TextBlock {
  /** How many of its characters are inside links. */
  linkLength: i32 = 0;
  anchor: Text | null = null;
  /** From 1 to 6 for a heading. */
  level: i32 = 0;
  /** For text in a `dd`, the index of the block of its `dt`. Otherwise -1. */
  term: i32 = -1;

  constructor(
    readonly kind: i32,
    readonly text: Text,
    readonly box: Box,
  ) {}

  @inline get isLabel(): bool {
    return this.kind === HEADING || this.kind === DEFINITION;
  }

  @inline get isLinked(): bool {
    return this.linkLength * 2 > this.text.length;
  }

  @inline get isProse(): bool {
    return this.text.length - this.linkLength >= max(MIN_PROSE_LENGTH, this.linkLength);
  }
}

@unmanaged
export class RawLink {
  text: Text = EMPTY;

  constructor(
    readonly href: Text,
    readonly element: Element,
    readonly box: Box,
    readonly isIgnored: bool,
  ) {}
}

@unmanaged
export class RawImage {
  constructor(
    readonly element: Element,
    /** The block that it is in, or comes before. */
    readonly block: i32,
    readonly box: Box,
    /** That of the link that it is in. */
    readonly href: Text,
  ) {}
}

@unmanaged
export class PageLayout {
  readonly boxes: List<Box> = new List<Box>(256);
  readonly blocks: List<TextBlock> = new List<TextBlock>(256);
  readonly links: List<RawLink> = new List<RawLink>(256);
  readonly images: List<RawImage> = new List<RawImage>();

  private allProse: BlockPrefixSums | null = null;

  /** The length of the prose in each box. */
  get prose(): BlockPrefixSums {
    if (!this.allProse) this.allProse = this.sums(proseLength);
    return changetype<BlockPrefixSums>(this.allProse);
  }

  @inline get page(): Box {
    return this.boxes[0];
  }

  noBoxes(): BoxSet {
    return new BoxSet(this.boxes);
  }

  allBoxes(): BoxSet {
    const set = this.noBoxes();
    for (let i = 0; i < this.boxes.length; i++) set.set(this.boxes[i], true);
    return set;
  }

  boxesWhere(test: (box: Box) => bool): BoxSet {
    const set = this.noBoxes();
    for (let i = 0; i < this.boxes.length; i++) set.set(this.boxes[i], test(this.boxes[i]));
    return set;
  }

  /** Only the blocks of the boxes that are `counted` are measured, or all without that. */
  sums(measure: (block: TextBlock) => f64, counted: BoxSet | null = null): BlockPrefixSums {
    const totals = new List<f64>(this.blocks.length + 1);
    totals[0] = 0;
    for (let i = 0; i < this.blocks.length; i++) {
      const block = this.blocks[i];
      totals[i + 1] = totals[i] + (counted && !counted.has(block.box) ? 0 : measure(block));
    }
    return new BlockPrefixSums(totals);
  }
}

/** Prefix sums of a measure of each block, which give its total inside any box in constant time. */
@unmanaged
export class BlockPrefixSums {
  constructor(private readonly totals: List<f64>) {}

  @inline in(box: Box): f64 {
    return this.totals[box.endBlock] - this.totals[box.firstBlock];
  }
}

/** A block's length outside links. Blocks that are not prose count for a fifth. */
export function proseLength(block: TextBlock): f64 {
  return f64(block.text.length - block.linkLength) / (block.isProse ? 1 : 5);
}

export function textLength(block: TextBlock): f64 {
  return block.text.length;
}

export function linkLength(block: TextBlock): f64 {
  return block.linkLength;
}

/** A set of a page's boxes. A method that returns one has changed this one, unless it says otherwise. */
@unmanaged
export class BoxSet {
  private readonly members: List<bool>;

  constructor(private readonly boxes: List<Box>) {
    this.members = zeros<bool>(boxes.length);
  }

  @inline has(box: Box): bool {
    return this.members[box.index];
  }

  @inline set(box: Box, isMember: bool): void {
    this.members[box.index] = isMember;
  }

  get isEmpty(): bool {
    for (let i = 0; i < this.boxes.length; i++) if (this.members[i]) return false;
    return true;
  }

  withDescendants(): BoxSet {
    for (let i = 1; i < this.boxes.length; i++) if (this.has(this.boxes[i].parent)) this.members[i] = true;
    return this;
  }

  /** Every member must have been added in this way. */
  addWithAncestors(box: Box): void {
    for (let at = box; !this.has(at); at = at.parent) this.set(at, true);
  }

  withAncestors(): BoxSet {
    for (let i = this.boxes.length - 1; i > 0; i--) if (this.members[i]) this.set(this.boxes[i].parent, true);
    return this;
  }

  within(other: BoxSet): BoxSet {
    for (let i = 0; i < this.boxes.length; i++) this.members[i] = this.members[i] && other.members[i];
    return this;
  }

  /** A new set. */
  without(other: BoxSet): BoxSet {
    const rest = new BoxSet(this.boxes);
    for (let i = 0; i < this.boxes.length; i++) rest.members[i] = this.members[i] && !other.members[i];
    return rest;
  }
}
