import { parseDate } from "../../document/dates.ts";
import { type Document, newDocument } from "../../document/document.ts";
import { languageTag } from "../../document/language.ts";
import { IN_MENU, UNSEEN } from "../../document/links.ts";
import { asTitle } from "../../document/plain-text.ts";
import { linkTarget } from "../link-target.ts";
import { BlockSums, proseLength } from "./box-measures.ts";
import type { Head } from "./head.ts";
import type { PageLayout } from "./layout.ts";
import { selectContent } from "./main-content.ts";
import { readMarkup } from "./markup.ts";
import { collectImages } from "./page-images.ts";
import { collectLinks, type LinkCollector } from "./page-links.ts";
import { Scanner } from "./scanner.ts";
import { toBlocks } from "./sections.ts";
import type { Selectors } from "./selectors.ts";

export interface HtmlPage {
  document: Document;
  links: LinkCollector;
  /** The values of its robots meta tags. */
  robots: string[];
  /** Where it sends the reader on to, if that is all that it is for. */
  redirect: string | null;
  hasScripts: boolean;
}

const MAX_REDIRECT_NOTICE_LENGTH = 300;

export async function readHtml(html: string, url: string, selectors: Selectors = {}): Promise<HtmlPage> {
  const scanner = new Scanner();
  if (selectors.content || selectors.ignore?.length)
    (await import("./selectors.ts")).parseWithSelectors(html, selectors, scanner);
  else readMarkup(html, scanner);
  scanner.finish();

  const { head, layout } = scanner;
  const base = (head.base && URL.parse(head.base, url)?.href) || url;
  const content = selectContent(layout, head.isArticle || head.published !== null);
  const blocks = toBlocks(layout, content);
  const canonical = head.canonical ? linkTarget(head.canonical, base, url) : null;
  const document = newDocument("html", {
    title: asTitle(
      head.title?.trim() || head.value("og:title") || blocks.find(({ kind }) => kind === "heading")?.text || "",
    ),
    description: asTitle(head.value("description", "og:description") ?? ""),
    language:
      languageTag(contentLanguage(layout)) ||
      languageTag(head.language) ||
      languageTag(head.value("content-language", "og:locale", "dc.language")),
    date: head.published ?? soleTime(head, content) ?? head.modified,
    canonical: canonical === url ? null : canonical,
    asksPassword: head.asksPassword,
    blocks,
    images: collectImages(layout, content, base, url),
  });

  const links = collectLinks(layout, head, content, url, base);
  const refresh = parseRefresh(head.refresh?.content ?? "", base, url);
  let redirect: string | null = null;
  if (refresh && refresh.url !== url) {
    links.add(refresh.url, "", UNSEEN | IN_MENU);
    const isNotice = blocks.reduce((length, { text }) => length + text.length, 0) <= MAX_REDIRECT_NOTICE_LENGTH;
    const isFallback = layout.boxes[head.refresh?.box ?? 0].tag === "noscript";
    if (!isFallback && (refresh.seconds === 0 || (isNotice && refresh.seconds <= 10))) redirect = refresh.url;
  }
  return { document, links, robots: head.robots, redirect, hasScripts: head.hasScripts };
}

/** The language of the innermost box that names one and holds most of the text. */
function contentLanguage({ boxes, blocks }: PageLayout): string | undefined {
  const named = boxes.filter(({ attributes }) => attributes.lang);
  if (named.length === 0) return undefined;
  const prose = new BlockSums(blocks, (block) => (block.kind === "code" ? 0 : proseLength(block)));
  return named.findLast((box) => prose.in(box) > 0.7 * prose.in(boxes[0]))?.attributes.lang;
}

/** The first `time` in the content dates a page, unless there are many, as in a list of other pages. */
function soleTime({ times }: Head, content: readonly boolean[]): number | null {
  const inContent = times.filter(({ box }) => content[box]);
  return inContent.length > 0 && inContent.length <= 2 ? parseDate(inContent[0].value) : null;
}

/** Reads `5; url='next.html'` and the looser forms that browsers take. */
function parseRefresh(content: string, base: string, pageUrl: string): { seconds: number; url: string } | null {
  const [, seconds, rest] = /^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(.+)$/is.exec(content.slice(0, 10_000)) ?? [];
  if (rest === undefined) return null;
  const url = linkTarget(/^["']/.test(rest) ? rest.slice(1).split(rest[0], 1)[0] : rest, base, pageUrl);
  return url === null ? null : { seconds: Number.parseFloat(seconds), url };
}
