import { compareText, sumOf } from "../../base/collections.ts";
import { parseDate } from "../../document/dates.ts";
import { newDocument } from "../../document/document.ts";
import { languageTag } from "../../document/language.ts";
import { IN_BOILERPLATE, INVISIBLE } from "../../document/link-flags.ts";
import type { ParsedDocument } from "../../document/packed-document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { pathOf } from "../../url/parts.ts";
import { variantOf } from "../../url/variants.ts";
import type { HtmlSource } from "./kernel.ts";
import { type BlockList, type BoxSet, type PageLayout, withLayout } from "./layout.ts";
import { LinkResolver } from "./link-resolver.ts";
import type { LinkCollector } from "./page-links.ts";
import type { PageMetadataCollector } from "./page-metadata.ts";
import type { Selectors } from "./selectors.ts";

export interface HtmlPage {
  document: ParsedDocument;
  links: LinkCollector;
  /** The values of its robots meta tags. */
  robots: string[];
  /** The target of its meta refresh, if the page exists only to redirect. */
  redirect: string | null;
  hasScripts: boolean;
}

const MAX_REDIRECT_NOTICE_LENGTH = 300;

/** `encoding` is the one in which the queries of its links are sent. */
export async function readHtml(
  source: HtmlSource & { encoding?: string },
  url: string,
  selectors: Selectors = {},
  fallbackTitle = "",
): Promise<HtmlPage> {
  const hasSelectors = selectors.content || selectors.ignore?.length;
  const marks = hasSelectors ? (await import("./selectors.ts")).matchSelectors(source, selectors) : undefined;
  return withLayout(source, { marks }, (layout) => {
    const { metadata } = layout;
    const base = (metadata.base && URL.parse(metadata.base, url)?.href) || url;
    const resolver = new LinkResolver(base, url, source.encoding);
    const { published } = metadata;
    const isArticle = (metadata.isArticle || published !== null) && !metadata.isThread;
    const isStory = isArticle && !metadata.isPlainPage && !layout.isManual();
    const content = layout.selectContent(isArticle, isStory);
    const blocks = layout.toBlocks(isStory ? layout.selectStory(content) : content);
    const canonical = metadata.canonical ? resolver.resolve(metadata.canonical) : null;
    const document = newDocument("html", {
      title: titleOf(layout, blocks) || fallbackTitle,
      description: asTitle(metadata.value("description", "og:description") ?? ""),
      language:
        languageTag(layout.contentLanguage()) ||
        languageTag(metadata.language) ||
        languageTag(metadata.value("content-language", "og:locale", "dc.language")),
      date: published ?? dateFromTimeElement(layout, content) ?? metadata.modified,
      canonical: canonical === url ? null : canonical,
      translationOf: translationOf(metadata, resolver, url),
      asksPassword: metadata.asksPassword,
      images: layout.images(content, base, url),
    });
    const links = layout.links(content, url, resolver);
    const refresh = parseRefresh(metadata.refresh?.content ?? "", resolver);
    const leadsAway = refresh !== null && refresh.url !== url;
    if (leadsAway) links.add(refresh.url, "", INVISIBLE | IN_BOILERPLATE);
    return {
      document: { ...document, blocks: layout.pack(blocks, document) },
      links,
      robots: metadata.robots,
      redirect: leadsAway && onlyRedirects(layout, blocks, refresh.seconds) ? refresh.url : null,
      hasScripts: metadata.hasScripts,
    };
  });
}

function titleOf(layout: PageLayout, blocks: BlockList): string {
  const declared = layout.metadata.title?.trim() || layout.metadata.value("og:title");
  return asTitle(declared || layout.read(blocks).find(({ kind }) => kind === "heading")?.text || "");
}

/** For a page whose meta refresh leads away after so many seconds. */
function onlyRedirects(layout: PageLayout, blocks: BlockList, seconds: number): boolean {
  const isFallback = layout.metadata.refresh !== undefined && layout.isNoscript(layout.metadata.refresh.box);
  const isNotice = (): boolean => sumOf(layout.read(blocks), ({ text }) => text.length) <= MAX_REDIRECT_NOTICE_LENGTH;
  return !isFallback && (seconds === 0 || (seconds <= 10 && isNotice()));
}

/** The date of the first `time` element in the content. More than two suggest a list of other pages, and give null. */
function dateFromTimeElement(layout: PageLayout, content: BoxSet): number | null {
  const inContent = layout.metadata.times.filter(({ box }) => layout.has(content, box));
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
