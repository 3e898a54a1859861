import type { Block } from "./document.ts";

/** A link, as a UTF-16 range of its block's text. */
export interface LinkSpan {
  start: number;
  end: number;
  url: string;
}

export interface LinkedBlock extends Block {
  /** In order, and apart. Only a block of one line that is not code has any. They are not stored. */
  links?: LinkSpan[];
}
