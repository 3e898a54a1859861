import { fileURLToPath } from "node:url";
import { counted, milliseconds } from "../base/format.ts";
import type { Explanation, Facets, Hit, SearchResult } from "../search/types.ts";
import { legible } from "../url/parts.ts";
import { byReason, type Style, safe, stylesFor } from "./terminal.ts";

const INDENT = "    ";
const MAX_WIDTH = 110;
const MAX_POSITIONS = 12;

/** One line for each hit, of URL, title and snippet, between tabs. */
export function plainHits({ hits, facets }: SearchResult): string[] {
  const lines = hits.flatMap((hit) => [
    [hit.url, hit.title, plainSnippetOf(hit)].map((text) => safe(text).replace(/\s/g, " ")).join("\t"),
    ...(hit.explain ? explanationLines(hit.score, hit.explain).map((line) => INDENT + line) : []),
  ]);
  return [...lines, ...facetLines(facets)];
}

function plainSnippetOf({ snippet, line, sender, date, nameOnly, pageUrl }: Hit): string {
  if (nameOnly && !pageUrl) return "(name only)";
  if (sender !== undefined) return `${sender}${date ? `, ${date.slice(0, 10)}` : ""}: ${snippet}`;
  return line === undefined ? snippet : `line ${line}: ${snippet}`;
}

export function styledHits({ hits, total, totalIsExact, tookMs, facets }: SearchResult, offset: number): string[] {
  const { bold, dim, link, mark } = stylesFor(process.stdout);
  const width = Math.min(process.stdout.columns || 80, MAX_WIDTH) - INDENT.length;
  const lines = hits.flatMap((hit, i) => [
    `${dim(`${offset + i + 1}.`.padStart(INDENT.length - 1))} ${bold(safe(hit.title))}${hit.section ? ` ${dim("›")} ${safe(hit.section.title)}` : ""}`,
    ...[
      link(safe(placeOf(hit.pageUrl ? hit.url : (hit.section?.url ?? hit.url)))) + lineSuffixOf(hit),
      ...wrapMarked(hit, width, mark),
      ...hit.moreSections.map(({ title }) => `${dim("›")} ${safe(title)}`),
      ...notesOf(hit).map(dim),
      ...(hit.explain ? explanationLines(hit.score, hit.explain).map(dim) : []),
    ].map((line) => INDENT + line),
    "",
  ]);
  const count = `${totalIsExact ? "" : "Over "}${counted(totalIsExact ? total : total - 1, "result")}`;
  return [...lines, ...facetLines(facets), dim(`${count} (${milliseconds(tookMs)})`)];
}

/** A file is shown by its path, which can be read and pasted. The line above it names the section. */
export function placeOf(url: string): string {
  try {
    return url.startsWith("file:///") ? fileURLToPath(url).replace(/[\n\t]/g, "\ufffd") : url;
  } catch {
    return legible(url.slice("file://".length)).replace(/[\n\t]/g, "\ufffd");
  }
}

/** Editors open `path:line`. */
function lineSuffixOf({ url, line }: Hit): string {
  if (line === undefined) return "";
  return url.startsWith("file:///") ? `:${line}` : ` (line ${line})`;
}

function notesOf(hit: Hit): string[] {
  const { date, missing, matched, copies, variants, language, pageUrl, section } = hit;
  const others = variants.map((other) => (other.language === language ? other.version || "current" : other.language));
  const notes = [
    pageUrl && `on ${placeOf(section?.url ?? pageUrl)}`,
    hit.sender,
    date?.slice(0, 10),
    hit.nameOnly && !pageUrl && "name only",
    matched !== "words" && missing.length > 0 && "near in meaning",
    matched === "words" && missing.length > 0 && `missing: ${missing.join(", ")}`,
    others.length > 0 && `also in ${others.join(", ")}`,
    others.length === 0 &&
      copies.length > 0 &&
      `also at ${placeOf(copies[0])}${copies.length > 1 ? ` and ${copies.length - 1} more` : ""}`,
  ].filter(Boolean);
  return notes.length > 0 ? [safe(notes.join(" · "))] : [];
}

/** Lines are broken before they are marked, as escape codes take no room. */
function wrapMarked({ snippet, highlights }: Hit, width: number, mark: Style): string[] {
  const lines: string[] = [];
  for (let start = 0, end = 0; start < snippet.length; start = snippet[end] === " " ? end + 1 : end) {
    const space = snippet.lastIndexOf(" ", start + width);
    end = start + width >= snippet.length || space <= start ? Math.min(snippet.length, start + 2 * width) : space;
    let line = "";
    let at = start;
    for (const [from, to] of highlights.filter((range) => range[0] < end && range[1] > start)) {
      line +=
        safe(snippet.slice(at, Math.max(at, from))) + mark(safe(snippet.slice(Math.max(at, from), Math.min(end, to))));
      at = Math.min(end, to);
    }
    lines.push(line + safe(snippet.slice(at, end)));
  }
  return lines;
}

function explanationLines(score: number, { pinned, parts, factors, words }: Explanation): string[] {
  const terms = (values: Record<string, number>): string[] =>
    Object.entries(values).map(([name, value]) => `${name} ${value.toFixed(2)}`);
  return [
    pinned ? "pinned" : `score ${score.toFixed(2)} = (${terms(parts).join(" + ")}) × ${terms(factors).join(" × ")}`,
    ...words.map(({ word, weight, fields, positions }) => {
      const places = positions.slice(0, MAX_POSITIONS).join(" ") + (positions.length > MAX_POSITIONS ? " …" : "");
      return `${safe(word)}: weight ${weight.toFixed(2)}; ${byReason(fields) || "absent"}${places && `; at ${places}`}`;
    }),
  ];
}

function facetLines(facets: Facets | undefined): string[] {
  return Object.entries(facets ?? {}).map(([name, counts]) => `${name}: ${byReason(counts)}`);
}
