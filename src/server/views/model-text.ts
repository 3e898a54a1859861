import { parseDocument } from "htmlparser2";
import MarkdownIt from "markdown-it";
import type { Citation } from "../../answer/types.ts";
import { isWebUrl } from "../../url/normalize.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import type { ViewContext } from "./layout.ts";
import { pageLink, pingOf } from "./links.ts";
import { safeMarkup } from "./safe-markup.ts";

const CITATION = /(\[\d+\])/;

// A citation would pass for a link's definition in `[1]: Steep it`, and for a link in `[1](at most)`.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable("reference");
markdown.inline.ruler.before("link", "citation", (state, isSilent) => {
  const [marker] = /^\[\d+\]/.exec(state.src.slice(state.pos, state.posMax)) ?? [];
  if (marker === undefined) return false;
  if (!isSilent) state.pending += marker;
  state.pos += marker.length;
  return true;
});

/** A model's Markdown. A crawled page can steer a model, so it loads no picture and links only to what it cites. */
export function modelText(viewContext: ViewContext, text: string, citations: readonly Citation[]): HtmlContent {
  const linkOf = ({ url, type }: Citation): Html =>
    html`href="${pageLink(viewContext, url, type)}"${pingOf(viewContext, url, type)}`;
  return safeMarkup(parseDocument(markdown.render(text)).children, {
    headingLevel: 3,
    picture: () => null,
    link(href, content) {
      const cited = citations.find(({ url }) => url === href || url.startsWith(`${href}#`));
      if (cited) return html`<a ${linkOf(cited)}>${content}</a>`;
      return isWebUrl(href) && [content].flat().join("") !== href ? html`${content} (${href})` : content;
    },
    prose: (prose) =>
      prose.split(CITATION).map((piece, i) => {
        const cited = i % 2 === 1 && citations[Number(piece.slice(1, -1)) - 1];
        return cited ? html`<a class="cite" ${linkOf(cited)} title="${cited.title}">${piece}</a>` : piece;
      }),
  });
}
