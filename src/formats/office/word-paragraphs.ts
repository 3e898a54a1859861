// What RTF and Word's binary format have in common: a flat run of paragraphs, whose marks also end cells and rows.
import { UnreadableDocumentError } from "../../document/document.ts";
import type { BlockListBuilder } from "../block-list.ts";
import { resolveSuperscripts } from "../superscripts.ts";
import { TableCellTracker } from "./cell-cursor.ts";
import type { ParagraphFormat } from "./docx-styles.ts";

const MAX_TABLE_DEPTH = 100;
/** Word writes ruby as an equation field, `EQ \o\ad(\s\up 9(reading),base)`, which has no result. */
const RUBY = /^\s*EQ\b[^(]{0,200}\(\\s\\up ?\d+\([^)]*\)[,;]([^)]*)\)/;

export interface WordParagraph extends Pick<ParagraphFormat, "level" | "isTitle" | "listLevel"> {
  text: string;
  isListItem?: boolean;
  isNumbered?: boolean;
  /** 0 outside tables, and 2 in a table within a table. */
  tableDepth: number;
  ends?: "cell" | "row";
}

/** Adds the paragraphs of one story: the body, a note, a header or a text box. Returns the first that is a title. */
export function addStory(list: BlockListBuilder, paragraphs: Iterable<WordParagraph>): string | undefined {
  const tables = new TableCellTracker();
  let depth = 0;
  let title: string | undefined;
  for (const { text: marked, level, isTitle, isListItem, isNumbered, listLevel = 0, tableDepth, ends } of paragraphs) {
    if (tableDepth > MAX_TABLE_DEPTH)
      throw new UnreadableDocumentError("too-large", `it nests deeper than ${MAX_TABLE_DEPTH} tables`);
    for (; depth < tableDepth; depth++) tables.enter(list.newTable());
    for (; depth > Math.max(0, tableDepth); depth--) tables.leave();
    // A soft hyphen is no part of its word, and Word keeps a symbol font's pictures among the private characters.
    const text = resolveSuperscripts(marked.replaceAll("\u00ad", "").replace(/[\uf020-\uf0ff]/g, " "));
    const item = isListItem ? { depth: listLevel + 1, numbered: isNumbered ?? false, continued: false } : undefined;
    if (list.add(text, { level, item, cell: tables.cell }) && isTitle) title ??= text;
    if (ends === "cell") tables.advanceColumns();
    else if (ends === "row") tables.advanceRows();
  }
  list.endSection();
  return title;
}

/** The text that a field shows from its instruction, which for nearly all fields is none. */
export function textOfInstruction(instruction: string): string {
  return RUBY.exec(instruction)?.[1] ?? "";
}
