// What a hit needs of a page's blocks, as short JSON.
import type { Block, BlockKind } from "../../document/document.ts";

/**
 * Null is a block of the site's template. `section` is how far back the section's heading is, or -1 for none. It is given
 * only where it is not that of the block before.
 */
export type PackedBlock =
  | [
      text: string,
      form?: { kind?: BlockKind; linked?: true; level?: number; page?: number; section?: number },
      anchor?: string,
    ]
  | null;

/** `first` is the index in its page of the first block. */
export function packTextBlocks(blocks: readonly (Block | null)[], first: number): PackedBlock[] {
  let current: number | undefined;
  return blocks.map((block, i) => {
    if (!block) return null;
    const { text, kind, linked, level, page, anchor } = block;
    const distance = block.section === undefined ? -1 : first + i - block.section;
    const section = block.section === current ? undefined : distance;
    current = block.section;
    const form = { kind: kind === "text" ? undefined : kind, linked: linked || undefined, level, page, section };
    if (anchor !== undefined) return [text, form, anchor];
    return Object.values(form).some((value) => value !== undefined) ? [text, form] : [text];
  });
}

export function unpackTextBlocks(blocks: readonly PackedBlock[], first: number): (Block | null)[] {
  let section: number | undefined;
  return blocks.map((block, i) => {
    if (!block) return null;
    const [text, form = {}, anchor] = block;
    if (form.section !== undefined) section = form.section < 0 ? undefined : first + i - form.section;
    return { kind: "text", ...form, text, anchor, section };
  });
}
