import type { Answer, Citation } from "../../answer/types.ts";
import { ItsyError } from "../../base/errors.ts";
import { counted } from "../../base/format.ts";
import { MAX_HEADING_LEVEL } from "../../document/block-format.ts";
import type { Block } from "../../document/document.ts";
import type { LinkedBlock } from "../../document/link-spans.ts";
import { oneLine, shorten } from "../../document/plain-text.ts";
import type { Reader } from "../../reader/reader.ts";
import type { Hit } from "../../search/types.ts";
import { unescaped } from "../../url/parts.ts";
import { type Part, partsOf } from "./parts.ts";

/** Hits as a few lines each, which cost a model far fewer tokens than their JSON. */
export async function searchTool(reader: Reader, query: string, limit: number, offset: number): Promise<string> {
  if (query.trim() === "") throw new ItsyError("usage", "the query is empty; give a few words");
  // One hit more tells whether there are further ones, which `total` cannot, as it counts copies.
  const { hits, total, totalIsExact, correction, corrected, excluded, notice } = await reader.search(query, {
    limit: limit + 1,
    offset,
  });
  const count = `${counted(total, "page matches", "pages match")}${totalIsExact ? "" : ", or more"}.`;
  return [
    total === 0 ? "No page matches. Try other words, or fewer." : count,
    correction !== null && (corrected ? `These are for "${correction}".` : `Did you mean "${correction}"?`),
    excluded.length > 0 && oneLine(`Pages with these were left out: ${excluded.join(", ")}.`),
    notice && `Note: ${notice}.`,
    ...hits.slice(0, limit).map((hit, i) => `\n${offset + i + 1}. ${linesOf(hit)}`),
    hits.length > limit && `\nFor more, search again with offset ${offset + limit}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function linesOf({ url, title, section, snippet, date, sender, missing, matched, nameOnly, line }: Hit): string {
  const lines = [
    `${title}${section ? ` > ${section.title}` : ""}${line ? ` > line ${line}` : ""}${date ? ` (${date.slice(0, 10)})` : ""}`,
    section?.url ?? url,
    sender ? `From: ${sender}` : "",
    nameOnly ? "Only its name is searchable." : snippet,
    missing.length > 0 ? `${matched === "words" ? "Lacks" : "Near in meaning, but lacks"}: ${missing.join(", ")}` : "",
  ];
  return lines.filter(Boolean).map(oneLine).join("\n");
}

/** Every line of a passage is marked as a quote, so that a page cannot forge the heading of another passage. */
export function passagesTool({ passages }: Answer): string {
  if (passages.length === 0)
    return "Nothing in the indexed pages answers that. Ask in other words, or search for a few of them.";
  const entryOf = ({ url, title, section, quote }: Citation, i: number): string =>
    [`${i + 1}. ${oneLine(section ? `${title} > ${section}` : title)}`, oneLine(url), quote.replace(/^/gm, "> ")].join(
      "\n",
    );
  const count = `${counted(passages.length, "passage")}, the best first. Check that one answers before you cite it.`;
  return [count, ...passages.map(entryOf)].join("\n\n");
}

const MAX_CONTENTS_LINES = 40;
const MAX_CONTENTS_LINE_LENGTH = 160;

/** One part of a page, or of the section that the URL's fragment names, under a few lines that say what it is. */
export async function readTool(reader: Reader, url: string, number: number): Promise<string> {
  const { page, blocks } = (await reader.readWithLinks(url)) ?? {};
  if (!page || !blocks)
    throw new ItsyError("not-found", "that URL is not in the index; give one that search has returned");
  // A record's key may have a fragment of its own.
  const fragment = page.url.includes("#") ? "" : url.trim().replace(/^[^#]*#?/, "");
  const section = fragment === "" ? [] : sectionAt(blocks, fragment);
  const isSection = section.length > 0;
  const parts = partsOf(isSection ? section : blocks);
  const count = Math.max(1, parts.length);
  if (number > count)
    throw new ItsyError("usage", `there is no part ${number}, as that text has ${counted(count, "part")}`);
  const head = [
    `Title: ${page.title || page.url}`,
    `URL: ${page.url}${isSection ? `#${fragment}` : ""}`,
    isSection && "This is one section. For the whole page, read its URL without the fragment.",
    fragment !== "" && !isSection && "The page has no section of that name, so this is the whole page.",
    count > 1 && `Part ${number} of ${count}.${number < count ? ` To go on, read it with part ${number + 1}.` : ""}`,
    ...(count > 1 && number === 1 ? contentsOf(parts) : []),
  ];
  return `${head.filter(Boolean).join("\n")}\n\n---\n\n${parts[number - 1]?.markdown ?? ""}`;
}

/** The headings of the later parts, down to the deepest level that leaves the list short. */
function contentsOf(parts: readonly Part[]): string[] {
  let entries = parts.flatMap(({ headings }, i) =>
    i === 0 ? [] : headings.map((heading) => ({ ...heading, part: i + 1 })),
  );
  if (entries.some(({ anchor }) => anchor)) entries = entries.filter(({ anchor }) => anchor);
  for (let deepest = MAX_HEADING_LEVEL - 1; entries.length > MAX_CONTENTS_LINES && deepest > 0; deepest--) {
    const fewer = entries.filter(({ level = 1 }) => level <= deepest);
    if (fewer.length > 0) entries = fewer;
  }
  const step = Math.ceil(entries.length / MAX_CONTENTS_LINES);
  return entries
    .filter((_, i) => i % step === 0)
    .map(
      ({ text, anchor, part }) =>
        `- Part ${part}: ${shorten(text, MAX_CONTENTS_LINE_LENGTH)}${anchor ? ` (#${anchor})` : ""}`,
    );
}

/** The blocks that a URL's fragment leads to, or none if it leads nowhere. */
export function sectionAt(blocks: readonly LinkedBlock[], fragment: string): LinkedBlock[] {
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
