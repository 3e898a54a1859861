// Reads a Jupyter notebook, in nbformat 3 or 4: its Markdown, its code and the text of its outputs.
import { stripVTControlCharacters } from "node:util";
import { type Block, UnreadableDocumentError } from "../../document/document.ts";
import { manyLines } from "../../document/plain-text.ts";
import { appendBlocks } from "../append-blocks.ts";
import { BlockListBuilder } from "../block-list.ts";
import { decode } from "../decode.ts";
import { withContentOnly } from "../html/fragment.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { renderMarkdown } from "./markdown.ts";
import { splitLongText } from "./plain.ts";

type JsonObject = Record<string, unknown>;

/** What Python prints for an object that has only a picture or markup to show. */
const PLACEHOLDER = /^\[?<[\w.:]+[ >][^\n]*$/;
/** A picture or other data that has been pasted into code, or printed. */
const BASE64 = /[A-Za-z\d+/]{200}[A-Za-z\d+/=]*/g;

export function readNotebook({ body, charset }: DocumentFile): ReaderResult {
  const notebook = parse(decode(body, charset ?? "utf-8"));
  const sheets = Array.isArray(notebook.cells) ? [notebook] : objectsIn(notebook.worksheets);
  if (sheets.length === 0) throw new UnreadableDocumentError("unreadable", "it is no notebook: it has no cells");
  const list = new BlockListBuilder();
  for (const cell of sheets.flatMap(({ cells }) => objectsIn(cells))) {
    appendBlocks(list, sourceBlocksOf(cell));
    for (const output of objectsIn(cell.outputs)) appendBlocks(list, outputBlocksOf(output));
  }
  const heading = list.blocks.find(({ level }, i) => level === 1 || (i === 0 && level !== undefined));
  return { title: textOf(objectOf(notebook.metadata).title) || heading?.text, blocks: list.blocks };
}

function parse(json: string): JsonObject {
  try {
    return objectOf(JSON.parse(json));
  } catch {
    throw new UnreadableDocumentError("unreadable", "it is damaged: it is not valid JSON");
  }
}

function sourceBlocksOf({ cell_type: type, source, input, level }: JsonObject): Block[] {
  const text = textOf(source ?? input);
  if (type === "heading") return markupBlocks(renderMarkdown(`${level === 1 ? "#" : "##"} ${text}`));
  return type === "markdown" ? markupBlocks(renderMarkdown(text)) : codeBlocks(text);
}

/** An output may have several forms of the same thing. In nbformat 3 they lie in the output itself. */
function outputBlocksOf({ data, text, html, ename, evalue }: JsonObject): Block[] {
  if (typeof ename === "string") return codeBlocks(`${ename}: ${textOf(evalue)}`);
  const forms = objectOf(data);
  if (forms["text/markdown"]) return markupBlocks(renderMarkdown(textOf(forms["text/markdown"])));
  // A table's plain form leaves out columns, and the ends of long cells.
  const markup = markupBlocks(textOf(forms["text/html"] ?? html));
  if (markup.length > 0) return markup;
  const plain = textOf(forms["text/plain"] ?? text);
  return PLACEHOLDER.test(plain) ? [] : codeBlocks(plain);
}

function markupBlocks(markup: string): Block[] {
  return markup === "" ? [] : withContentOnly(markup, (blocks) => blocks);
}

function codeBlocks(code: string): Block[] {
  const pieces = Array.from(splitLongText(stripVTControlCharacters(code).replace(BASE64, "")), manyLines);
  return pieces.filter(Boolean).map((text) => ({ kind: "code", text }));
}

/** A text is stored whole, or as a list of its lines. */
function textOf(value: unknown): string {
  return [value]
    .flat()
    .filter((line) => typeof line === "string")
    .join("");
}

function objectOf(value: unknown): JsonObject {
  return typeof value === "object" && value !== null ? (value as JsonObject) : {};
}

function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.map(objectOf) : [];
}
