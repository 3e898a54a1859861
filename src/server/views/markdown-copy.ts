import { type Element, isTag, isText } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import type { MarkdownPage } from "../../reader/markdown-page.ts";
import { repeatsTitle } from "../../search/display/titles.ts";
import type { Page } from "../../storage/pages.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import type { ViewContext } from "./layout.ts";
import { originalLink, pageLink } from "./links.ts";
import { safeMarkup } from "./safe-markup.ts";
import { copyPage, titleHeading } from "./stored-copy.ts";

/** Each costs a look at the index. Any further links stay text. */
const MAX_TARGETS = 5000;
const FOOTNOTE = /\[\^([^\]\s]{1,100})\](:?)/;

/** A Markdown file with its lists, links and pictures. */
export async function markdownCopy(viewContext: ViewContext, page: Page, markdown: MarkdownPage): Promise<Html> {
  const { children } = parseDocument(markdown.unsafeHtml);
  const elements = DomUtils.findAll(() => true, children);
  const addresses = new Set(elements.flatMap(({ attribs }) => attribs.href ?? attribs.src ?? []));
  const targets = new Map<string, string | null>();
  for (const address of [...addresses].slice(0, MAX_TARGETS)) targets.set(address, await markdown.targetOf(address));
  for (const element of elements) if (element.name === "li") markTask(element);

  const content = safeMarkup(children, {
    link(href, label) {
      const target = targets.get(href);
      const link = /^(?:#|mailto:)/i.test(href) ? href : target && pageLink(viewContext, target);
      return link ? html`<a href="${link}">${label}</a>` : label;
    },
    picture(source) {
      const target = source !== "" && targets.get(source);
      return target ? originalLink(viewContext, target) : null;
    },
    prose: withFootnotes,
  });
  const heading = elements.find(({ name }) => /^h[1-6]$/.test(name));
  const hasTitle = heading && (heading.name === "h1" || repeatsTitle(DomUtils.textContent(heading), page.title));
  return copyPage(viewContext, page, [!hasTitle && titleHeading(page), content], markdown.isLive);
}

/** An item that starts with `[ ]` or `[x]` is a task. */
function markTask({ children: [first, second] }: Element): void {
  // In a list with blank lines, each item's text is in a paragraph.
  const text = second && isTag(second) && second.name === "p" ? second.children[0] : first;
  if (text && isText(text))
    text.data = text.data.replace(/^\[([ xX])\](?=\s)/, (_, mark) => (mark === " " ? "☐" : "☑"));
}

/** `[^1]` leads to `[^1]:`, which starts a line. */
function withFootnotes(text: string): HtmlContent {
  const pieces = text.split(FOOTNOTE);
  return pieces.map((piece, i) => {
    if (i % 3 !== 1) return i % 3 === 0 && piece;
    const isNote = pieces[i + 1] === ":" && /(?:^|\n)$/.test(pieces[i - 1]);
    return isNote
      ? html`${pieces[i - 1] !== "" && html`<br>`}<sup id="note-${piece}">${piece}</sup> `
      : html`<sup><a href="#note-${piece}">${piece}</a></sup>${pieces[i + 1]}`;
  });
}
