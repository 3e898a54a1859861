import MarkdownIt, { type Token } from "markdown-it";
import { sumOf } from "../../base/collections.ts";
import { parseDate } from "../../document/dates.ts";
import { languageTag } from "../../document/language.ts";
import { asTitle } from "../../document/plain-text.ts";
import { collectImages } from "../html/page-images.ts";
import { collectLinks } from "../html/page-links.ts";
import { toBlocks } from "../html/sections.ts";
import { scanWhole } from "../html/whole-markup.ts";
import { checkSize } from "../limits.ts";
import type { DocumentFile, Reading } from "../reading.ts";
import { decodeText } from "./decode.ts";
import { splitFrontMatter } from "./front-matter.ts";

/** Named in a sentence and never closed, one of these would swallow the rest. GitHub shows them as text too. */
const RAW_TEXT_TAG = /^<\/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)\b/i;

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// The HTML is never shown, and each link's target is judged when it is resolved.
markdown.validateLink = () => true;

/** Renders it, and reads the result as a web page that is all content. */
export function readMarkdown(file: DocumentFile): Reading {
  const { url } = file;
  const { fields, content: source } = splitFrontMatter(decodeText(file));
  const field = (...names: string[]): string => names.map((name) => fields.get(name)).find(Boolean) ?? "";
  const { head, layout, content } = scanWhole(render(source));
  const blocks = toBlocks(layout, content);
  const heading = blocks.find(({ level }, i) => level === 1 || (i === 0 && level !== undefined));
  return {
    title: field("title") || heading?.text,
    description: asTitle(field("description", "summary", "excerpt")),
    language: languageTag(field("lang", "language", "locale")),
    date: parseDate(field("date", "publishdate", "pubdate", "created")) ?? parseDate(field("lastmod", "updated")),
    blocks,
    images: collectImages(layout, content, url, url),
    links: collectLinks(layout, head, content, url, url),
  };
}

function render(source: string): string {
  const tokens = markdown.parse(source, {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  // One long link definition can be used any number of times.
  checkSize(
    sumOf(inline, ({ attrs }) => sumOf(attrs ?? [], ([, value]) => String(value).length)),
    0,
  );
  for (const token of inline) if (token.type === "html_inline" && RAW_TEXT_TAG.test(token.content)) token.type = "text";
  addAnchors(tokens);
  return markdown.renderer.render(tokens, markdown.options, {});
}

/** As GitHub does: lower case, no punctuation, a hyphen for each space, and a count after a repeat. */
function addAnchors(tokens: readonly Token[]): void {
  const repeats = new Map<string, number>();
  for (const [i, token] of tokens.entries()) {
    if (token.type !== "heading_open") continue;
    const slug = (tokens[i + 1].children ?? [])
      .map(({ type, content }) => (type === "text" || type === "code_inline" ? content : ""))
      .join("")
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc} -]/gu, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    while (repeats.has(anchor)) {
      const count = (repeats.get(slug) ?? 0) + 1;
      repeats.set(slug, count);
      anchor = `${slug}-${count}`;
    }
    repeats.set(anchor, 0);
    token.attrSet("id", anchor);
  }
}
