import MarkdownIt, { type Token } from "markdown-it";
import { sumOf } from "../../base/collections.ts";
import { parseDate } from "../../document/dates.ts";
import { languageTag } from "../../document/language.ts";
import { asTitle } from "../../document/plain-text.ts";
import { withContentOnly } from "../html/fragment.ts";
import { checkSize } from "../limits.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { decodeText } from "./decode.ts";
import { KEYWORD_FIELDS, splitFrontMatter } from "./front-matter.ts";

/** Tags that would swallow the rest of the file if a sentence only mentions them. GitHub escapes them too. */
const RAW_TEXT_TAG = /^<\/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)\b/i;

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// Whoever uses the HTML checks each link.
markdown.validateLink = () => true;
// A footnote, `[^1]: Text`, would pass for a link's definition. Past its label it is read as a paragraph.
markdown.block.ruler.before("reference", "footnote", (state, line) => {
  const start = state.bMarks[line] + state.tShift[line];
  state.tShift[line] +=
    /^\[\^[^\]\s]+\]:[ \t]*(?=\S)/.exec(state.src.slice(start, state.eMarks[line]))?.[0].length ?? 0;
  return false;
});

/** Renders Markdown to HTML, and extracts that like a web page without boilerplate. */
export function readMarkdown(file: DocumentFile): ReaderResult {
  const { url } = file;
  const { fields, content: source } = splitFrontMatter(decodeText(file));
  const field = (...names: string[]): string => names.map((name) => fields.get(name)).find(Boolean) ?? "";
  const { blocks, images, links } = withContentOnly(renderMarkdown(source), (all, layout, content) => ({
    blocks: all,
    images: layout.images(content, url, url),
    links: layout.links(content, url),
  }));
  const heading = blocks.find(({ level }, i) => level === 1 || (i === 0 && level !== undefined));
  const keywords = asTitle(KEYWORD_FIELDS.flatMap((name) => fields.get(name) || []).join(", "));
  if (keywords !== "") blocks.push({ kind: "text", text: keywords });
  return {
    title: field("title") || heading?.text,
    description: asTitle(field("description", "summary", "excerpt")),
    language: languageTag(field("lang", "language", "locale")),
    date: parseDate(field("date", "publishdate", "pubdate", "created")) ?? parseDate(field("lastmod", "updated")),
    blocks,
    images,
    links,
  };
}

/** The file as HTML, for a reader. It has the anchors that hits link to, and is not safe to show as it is. */
export function markdownToHtml(file: DocumentFile): string {
  return renderMarkdown(splitFrontMatter(decodeText(file)).content);
}

export function renderMarkdown(source: string): string {
  const tokens = markdown.parse(source, {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  // A long link definition that is referenced many times could make the HTML huge.
  checkSize(
    sumOf(inline, ({ attrs }) => sumOf(attrs ?? [], ([, value]) => String(value).length)),
    0,
  );
  for (const token of inline) if (token.type === "html_inline" && RAW_TEXT_TAG.test(token.content)) token.type = "text";
  addAnchors(tokens);
  return markdown.renderer.render(tokens, markdown.options, {});
}

/** Gives headings GitHub's ids: lower case, no punctuation, hyphens for spaces, and a counter on duplicates. */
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
