import { compareText } from "../../base/collections.ts";
import { parseDate } from "../../document/dates.ts";
import { type Document, newDocument } from "../../document/document.ts";
import { languageTag } from "../../document/language.ts";
import { IN_BOILERPLATE, INVISIBLE } from "../../document/links.ts";
import { asTitle } from "../../document/plain-text.ts";
import { pathOf } from "../../url/parts.ts";
import { variantOf } from "../../url/variants.ts";
import { toBlocks } from "./blocks.ts";
import { BlockPrefixSums, type PageLayout, proseLength } from "./layout.ts";
import { LayoutBuilder } from "./layout-builder.ts";
import { LinkResolver } from "./link-resolver.ts";
import { selectContent } from "./main-content.ts";
import { collectImages } from "./page-images.ts";
import { collectLinks, type LinkCollector } from "./page-links.ts";
import type { PageMetadataCollector } from "./page-metadata.ts";
import type { Selectors } from "./selectors.ts";
import { isManual, selectStory } from "./story.ts";
import { parseHtml } from "./tokenizer.ts";

export interface HtmlPage {
  document: Document;
  links: LinkCollector;
  /** The values of its robots meta tags. */
  robots: string[];
  /** The target of its meta refresh, if the page exists only to redirect. */
  redirect: string | null;
  hasScripts: boolean;
}

const MAX_REDIRECT_NOTICE_LENGTH = 300;

export async function readHtml(
  html: string,
  url: string,
  selectors: Selectors = {},
  encoding?: () => string,
): Promise<HtmlPage> {
  const builder = new LayoutBuilder();
  if (selectors.content || selectors.ignore?.length)
    (await import("./selectors.ts")).parseWithSelectors(html, selectors, builder);
  else parseHtml(html, builder);
  builder.finish();

  const { metadata, layout } = builder;
  const base = (metadata.base && URL.parse(metadata.base, url)?.href) || url;
  const resolver = new LinkResolver(base, url, encoding);
  const isArticle = (metadata.isArticle || metadata.published !== null) && !metadata.isThread;
  const isStory = isArticle && !metadata.isPlainPage && !isManual(layout);
  const content = selectContent(layout, isArticle, isStory);
  const blocks = toBlocks(layout, isStory ? selectStory(layout, content) : content);
  const canonical = metadata.canonical ? resolver.resolve(metadata.canonical) : null;
  const document = newDocument("html", {
    title: asTitle(
      metadata.title?.trim() || metadata.value("og:title") || blocks.find(({ kind }) => kind === "heading")?.text || "",
    ),
    description: asTitle(metadata.value("description", "og:description") ?? ""),
    language:
      languageTag(contentLanguage(layout)) ||
      languageTag(metadata.language) ||
      languageTag(metadata.value("content-language", "og:locale", "dc.language")),
    date: metadata.published ?? dateFromTimeElement(metadata, content) ?? metadata.modified,
    canonical: canonical === url ? null : canonical,
    translationOf: translationOf(metadata, resolver, url),
    asksPassword: metadata.asksPassword,
    blocks,
    images: collectImages(layout, content, base, url),
  });

  const links = collectLinks(layout, metadata, content, url, resolver);
  const refresh = parseRefresh(metadata.refresh?.content ?? "", resolver);
  let redirect: string | null = null;
  if (refresh && refresh.url !== url) {
    links.add(refresh.url, "", INVISIBLE | IN_BOILERPLATE);
    const isNotice = blocks.reduce((length, { text }) => length + text.length, 0) <= MAX_REDIRECT_NOTICE_LENGTH;
    const isFallback = layout.boxes[metadata.refresh?.box ?? 0].tag === "noscript";
    if (!isFallback && (refresh.seconds === 0 || (isNotice && refresh.seconds <= 10))) redirect = refresh.url;
  }
  return { document, links, robots: metadata.robots, redirect, hasScripts: metadata.hasScripts };
}

/** The `lang` of the innermost box that has one and contains most of the prose. */
function contentLanguage({ boxes, blocks }: PageLayout): string | undefined {
  const named = boxes.filter(({ attributes }) => attributes.lang);
  if (named.length === 0) return undefined;
  const prose = new BlockPrefixSums(blocks, (block) => (block.kind === "code" ? 0 : proseLength(block)));
  return named.findLast((box) => prose.in(box) > 0.7 * prose.in(boxes[0]))?.attributes.lang;
}

/** The date of the first `time` element in the content. More than two suggest a list of other pages, and give null. */
function dateFromTimeElement({ times }: PageMetadataCollector, content: readonly boolean[]): number | null {
  const inContent = times.filter(({ box }) => content[box]);
  return inContent.length > 0 && inContent.length <= 2 ? parseDate(inContent[0].value) : null;
}

/** Parses a meta refresh: `5; url='next.html'` and the looser forms that browsers accept. */
function parseRefresh(content: string, resolver: LinkResolver): { seconds: number; url: string } | null {
  const [, seconds, rest] = /^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(.+)$/is.exec(content.slice(0, 10_000)) ?? [];
  if (rest === undefined) return null;
  const url = resolver.resolve(/^["']/.test(rest) ? rest.slice(1).split(rest[0], 1)[0] : rest);
  return url === null ? null : { seconds: Number.parseFloat(seconds), url };
}

/** All translations of a page choose the same one of them: the English one, or else the first by its URL. */
function translationOf(
  { translations, language = "" }: PageMetadataCollector,
  resolver: LinkResolver,
  url: string,
): string | undefined {
  const own = language.toLowerCase();
  const others = translations.flatMap(({ language: tag, href }) => {
    const target = resolver.resolve(href);
    return target ? { language: tag, url: target } : [];
  });
  // Some sites name their home pages on every page. Those that name the page itself, if only roughly, mean it.
  const pageOf = (address: string): string => pathOf(address).replace(/\/(?:index\.\w+)?$|\.html?$/, "");
  const isHome = (address: string): boolean => pageOf(variantOf(address).base) === "";
  const isInDoubt = (other: { language: string; url: string }): boolean =>
    other.language === own || isHome(other.url) !== isHome(url);
  if (others.length === 0 || (!others.some((other) => pageOf(other.url) === pageOf(url)) && others.some(isInDoubt)))
    return undefined;
  const all = [...others, { language: own, url }].sort((a, b) => compareText(a.url, b.url));
  return (all.find((translation) => /^en\b/.test(translation.language)) ?? all[0]).url;
}
