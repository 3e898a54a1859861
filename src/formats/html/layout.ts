// What one pass over a page's markup leaves behind: its blocks of text, and a light tree of the boxes around them.
import type { BlockKind } from "../../document/document.ts";
import type { Attributes } from "./attributes.ts";

/** A block-level element. */
export interface Box {
  tag: string;
  attributes: Attributes;
  /** An index into the boxes, which are in document order. Box 0 stands for the page, and is its own parent. */
  parent: number;
  /** The blocks inside it are those from `firstBlock` up to `endBlock`. */
  firstBlock: number;
  endBlock: number;
}

export interface TextBlock {
  kind: BlockKind;
  text: string;
  box: number;
  /** How many of its characters are inside links. */
  linkLength: number;
  anchor: string | undefined;
  /** From 1 to 6 for a heading. */
  level: number;
  /** The block of the term that this one helps to define, or -1. */
  term: number;
}

export interface RawLink {
  href: string;
  text: string;
  attributes: Attributes;
  box: number;
  ignored: boolean;
}

export interface RawImage {
  attributes: Attributes;
  /** The block that it is in, or comes before. */
  block: number;
  box: number;
}

export interface PageLayout {
  boxes: Box[];
  blocks: TextBlock[];
  links: RawLink[];
  images: RawImage[];
}
