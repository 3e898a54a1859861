import { entryOf } from "../base/collections.ts";
import type { Block, ListItem } from "../document/document.ts";
import type { LinkedBlock, LinkSpan } from "../document/link-spans.ts";

/** A table with more empty cells than this for each filled one is scattered notes, and would be nearly all bars. */
const MAX_EMPTY_PER_FILLED = 20;

/** One block, or one table. */
export interface MarkdownPiece {
  /** It starts with the gap that parts it from the one before. */
  markdown: string;
  /** Null for a table. */
  block: Block | null;
}

/** Renders blocks as GitHub-flavoured Markdown, in which their text reads back as it is. */
export function toMarkdown(blocks: readonly LinkedBlock[]): string {
  const whole = Array.from(renderEach(blocks), ({ markdown }) => markdown).join("");
  return blocks.length === 0 ? "" : `${whole.trimStart()}\n`;
}

export function* renderEach(blocks: readonly LinkedBlock[]): Generator<MarkdownPiece> {
  const list = new MarkdownListWriter();
  for (let i = 0; i < blocks.length; ) {
    const end = endOfTable(blocks, i);
    const table = end > i ? renderTable(blocks.slice(i, end)) : null;
    const last = Math.max(end, i + 1);
    if (table !== null) yield { markdown: list.place(table, itemAround(blocks[i], blocks[end - 1])), block: null };
    else
      for (const block of blocks.slice(i, last)) yield { markdown: list.place(renderBlock(block), block.item), block };
    i = last;
  }
}

function renderBlock({ kind, text, level = 2, links }: LinkedBlock): string {
  if (kind === "code") {
    const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
    const fence = "`".repeat(longest + 1);
    return `${fence}\n${text}\n${fence}`;
  }
  if (kind === "heading") return `${"#".repeat(level)} ${renderInline(text, links).replace(/(?<=^| )#(?=#*$)/, "\\#")}`;
  if (kind === "definition") return `**${renderInline(text, links)}**`;
  return text
    .split("\n")
    .map((line) => escapeLineStart(renderInline(line.trim(), links)))
    .join("\n");
}

function renderInline(text: string, links: readonly LinkSpan[] = []): string {
  let markdown = "";
  let at = 0;
  for (const { start, end, url } of links) {
    // After "!", a link would be an image, which a client may fetch unasked.
    const before = escapeInline(text.slice(at, start)).replace(/!$/, "\\!");
    markdown += `${before}[${escapeInline(text.slice(start, end)).replaceAll("]", "\\]")}](${destinationOf(url)})`;
    at = end;
  }
  return markdown + escapeInline(text.slice(at));
}

/** Angle brackets let parentheses stay as they are, so the URL can be copied. */
function destinationOf(url: string): string {
  const escaped = url.replace(/[\s<>]/g, encodeURIComponent).replace(/[\\`]|&(?=#?\w{1,32};)/g, "\\$&");
  return /[()]/.test(url) ? `<${escaped}>` : escaped;
}

/** An underscore inside a word, and a sign with space on both sides, mean nothing and stay as they are. */
function escapeInline(text: string): string {
  return text.replace(
    /[\\`[]|(?<! )\*|\*(?! )|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|<(?! )|&(?=#?\w{1,32};)|~(?=~)/gu,
    "\\$&",
  );
}

function escapeLineStart(line: string): string {
  return line
    .replace(/^(?:>|#(?=#*(?:\s|$))|\+(?=\s|$)|-(?=\s|[-:| ]*$)|[=](?==*$)|[:|](?=[-:| ]*$))/, "\\$&")
    .replace(/^(\d+)(?=[.)](?:\s|$))/, "$1\\");
}

/** Keeps the lists that are open, to number and indent what lies in them. */
class MarkdownListWriter {
  readonly #open: { depth: number; numbered: boolean; count: number; indent: string }[] = [];

  /** The Markdown as it goes after what came before it, with the gap between them. */
  place(markdown: string, item: ListItem | undefined): string {
    const open = this.#open;
    const wasInList = open.length > 0;
    while ((open.at(-1)?.depth ?? 0) > (item?.depth ?? 0)) open.pop();
    if (!item) return `\n\n${markdown}`;
    const { depth, numbered, continued } = item;
    const sibling = open.at(-1)?.depth === depth ? open.pop() : undefined;
    const indented = (indent: string): string => markdown.replace(/\n(?!\n)/g, `\n${indent}`);
    if (sibling && continued) {
      open.push(sibling);
      return `\n\n${sibling.indent}${indented(sibling.indent)}`;
    }
    const count = sibling?.numbered === numbered ? sibling.count + 1 : 1;
    const marker = `${open.at(-1)?.indent ?? ""}${numbered ? `${count}.` : "-"} `;
    const indent = " ".repeat(marker.length);
    open.push({ depth, numbered, count, indent });
    const isSameList = wasInList && (open.length > 1 || count > 1);
    return `${isSameList ? "\n" : "\n\n"}${marker}${indented(indent)}`;
  }
}

/** The item that holds a whole table, as opposed to one that lies in a cell of it. */
function itemAround(first: Block, last: Block): ListItem | undefined {
  return last.item?.continued ? first.item : undefined;
}

function endOfTable(blocks: readonly Block[], start: number): number {
  const table = blocks[start].cell?.table;
  let end = start;
  while (table !== undefined && blocks[end]?.cell?.table === table) end++;
  return end;
}

/** Null if the blocks read better one after another. Rows and columns that are empty throughout are left out. */
function renderTable(blocks: readonly LinkedBlock[]): string | null {
  const rows = new Map<number, Map<number, string>>();
  const columns = new Set<number>();
  let filled = 0;
  for (const { kind, text, links, cell: { row, column: first } = { row: 0, column: 0 } } of blocks) {
    // A cell holds one line, and highlighters lay a listing out as a table with its line numbers.
    if (kind === "code" && text.includes("\n")) return null;
    const cells = entryOf(rows, row, () => new Map<number, string>());
    for (const [i, piece] of (kind === "code" ? [text] : text.split("\t")).entries()) {
      if (piece === "") continue;
      const earlier = cells.get(first + i);
      const escaped = renderInline(piece, links).replaceAll("|", "\\|");
      cells.set(first + i, earlier === undefined ? escaped : `${earlier}<br>${escaped}`);
      columns.add(first + i);
      filled++;
    }
  }
  const size = rows.size * columns.size;
  if (size < 2 || size > filled * (1 + MAX_EMPTY_PER_FILLED)) return null;
  const order = [...columns].sort((a, b) => a - b);
  // Markdown has no table without a header, so the first row is one.
  const [header, ...body] = [...rows.values()].map((cells) => order.map((column) => cells.get(column) ?? ""));
  return [header, order.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
