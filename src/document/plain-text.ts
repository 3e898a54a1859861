import type { Block } from "./document.ts";

const MAX_TITLE_LENGTH = 500;

/** Collapses white space, and removes control characters, which could send commands to a terminal. */
export function oneLine(text: string): string {
  // Single spaces, by far the most common, are left where they are.
  return text.replace(/[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu, " ").trim();
}

/** Keeps line breaks and indentation, and replaces other control characters with spaces. */
export function manyLines(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, " ")
    .replace(/^\s*\n/, "")
    .trimEnd();
}

export function asTitle(text: string): string {
  return shorten(oneLine(text), MAX_TITLE_LENGTH);
}

/** Truncates to `length` UTF-16 code units without splitting a surrogate pair. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

export function paragraphsOf(text: string): Block[] {
  return manyLines(text)
    .split(/\n[ \t]*\n/)
    .map((paragraph): Block => ({ kind: "text", text: manyLines(paragraph) }))
    .filter((block) => block.text !== "");
}
