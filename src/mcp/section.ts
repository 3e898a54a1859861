import { type Block, MAX_HEADING_LEVEL } from "../extract/document.ts";
import { unescaped } from "../url/parts.ts";

/** The blocks that a URL's fragment leads to, or none if it leads nowhere. */
export function sectionAt(blocks: readonly Block[], fragment: string): Block[] {
  const name = unescaped(fragment);
  const start = blocks.findIndex(({ anchor }) => anchor !== undefined && unescaped(anchor) === name);
  if (start < 0) return blocks.filter(({ page }) => page !== undefined && name === `page=${page}`);
  return blocks.slice(start, blocks[start].kind === "heading" ? endOfHeading(blocks, start) : endOfTerm(blocks, start));
}

/** A heading that cannot be linked to is often the label of a box, such as "Note", after which the section goes on. */
function startsSection({ kind, anchor }: Block): boolean {
  return kind === "heading" && anchor !== undefined;
}

/** A heading's section takes in those of the lesser headings under it. */
function endOfHeading(blocks: readonly Block[], start: number): number {
  const { level: own = MAX_HEADING_LEVEL } = blocks[start];
  const end = blocks.findIndex((block, i) => i > start && startsSection(block) && (block.level ?? own) <= own);
  return end < 0 ? blocks.length : end;
}

/** A term's section takes in its members, as `Tea.brew` is of `Tea`, and the description that it shares with the next. */
function endOfTerm(blocks: readonly Block[], start: number): number {
  const { anchor, cell } = blocks[start];
  let last = start;
  while (blocks[last].kind === "definition" && blocks[last + 1]?.kind === "definition") last++;
  let end = last + 1;
  for (let i = end; i < blocks.length && !startsSection(blocks[i]); i++) {
    const { section = -1, cell: other } = blocks[i];
    const isSameRow = cell !== undefined && other?.table === cell.table && other.row === cell.row;
    if (isSameRow || (start <= section && section <= last) || blocks[section]?.anchor?.startsWith(`${anchor}.`))
      end = i + 1;
  }
  return end;
}
