import { parseDate } from "../../document/dates.ts";
import type { Attributes } from "./kernel.ts";

const DATE_NAMES = [
  "article:published_time",
  "datepublished",
  "og:published_time",
  "citation_publication_date",
  "citation_date",
  "dcterms.issued",
  "dc.date.issued",
  "dcterms.created",
  "dcterms.date",
  "dc.date",
  "date",
  "pubdate",
  "publishdate",
];
const MODIFIED_NAMES = [
  "article:modified_time",
  "datemodified",
  "og:updated_time",
  "dcterms.modified",
  "last-modified",
];
const VALUE_NAMES = [
  "description",
  "og:description",
  "og:title",
  "og:type",
  "og:locale",
  "content-language",
  "dc.language",
] as const;
const USED_NAMES = new Set([...DATE_NAMES, ...MODIFIED_NAMES, ...VALUE_NAMES, "robots", "itsy", "refresh"]);
const ARTICLE_TYPE = /"@type"\s*:\s*\[?\s*"\w*(?:Article|BlogPosting)"/;
const THREAD_TYPE = /(?:schema\.org\/|"@type"\s*:\s*\[?\s*")(?:DiscussionForumPosting|QAPage)\b/;
const FEED_TYPE = /^application\/(?:rss|atom)\+xml/i;

/** Whether a `meta` element with this name, property or pragma is read. */
export function isUsedMetaName(name: string): boolean {
  return USED_NAMES.has(name.trim().toLowerCase());
}

/** Collects a page's title, `meta` and `link` elements, microdata and JSON-LD, from the head and the body alike. */
export class PageMetadataCollector {
  title: string | undefined;
  language: string | undefined;
  base: string | undefined;
  canonical: string | undefined;
  /** The content of a `refresh` pragma, with the box that it is in. */
  refresh: { content: string; box: number } | undefined;
  asksPassword = false;
  hasScripts = false;
  readonly robots: string[] = [];
  readonly feeds: string[] = [];
  /** The next and previous pages and the translations that `link` elements name. */
  readonly related: string[] = [];
  readonly translations: { language: string; href: string }[] = [];
  readonly times: { value: string; box: number }[] = [];
  readonly #values = new Map<string, string>();
  #reading: "title" | "json-ld" | null = null;
  #linkedData = "";
  #hasThreadItem = false;

  /** Says whether the element's text is wanted too. */
  open(name: string, attributes: Attributes, box: number): boolean {
    this.#reading = null;
    if (attributes.itemprop) this.#set(attributes.itemprop, attributes.content ?? attributes.datetime);
    if (attributes.itemtype) this.#hasThreadItem ||= THREAD_TYPE.test(attributes.itemtype);
    switch (name) {
      case "html":
      case "body":
        this.language ||= attributes.lang || attributes["xml:lang"];
        break;
      case "title":
        if (this.title === undefined) this.#reading = "title";
        this.title ??= "";
        break;
      case "base":
        this.base ??= attributes.href;
        break;
      case "meta":
        this.#meta(attributes, box);
        break;
      case "link":
        this.#link(attributes);
        break;
      case "script":
        if (attributes.type === "application/ld+json") this.#reading = "json-ld";
        else this.hasScripts = true;
        break;
      case "time":
        if (attributes.datetime) this.times.push({ value: attributes.datetime, box });
        break;
      case "input":
        this.asksPassword ||= attributes.type?.toLowerCase() === "password";
    }
    return this.#reading !== null;
  }

  text(piece: string): void {
    if (this.#reading === "title") this.title += piece;
    else if (this.#reading === "json-ld") this.#linkedData += piece;
  }

  /** The content of the first of these `meta` names, properties or pragmas that the page has. */
  value(...names: (typeof VALUE_NAMES)[number][]): string | undefined {
    return names.map((name) => this.#values.get(name)).find(Boolean);
  }

  get published(): number | null {
    return this.#date(DATE_NAMES, /"datePublished"\s*:\s*"([^"]{4,60})"/);
  }

  get modified(): number | null {
    return this.#date(MODIFIED_NAMES, /"dateModified"\s*:\s*"([^"]{4,60})"/);
  }

  /** Whether Open Graph or JSON-LD declares the page an article or a blog post. */
  get isArticle(): boolean {
    return this.value("og:type") === "article" || ARTICLE_TYPE.test(this.#linkedData);
  }

  /** Blog software declares every page an article in Open Graph, and tells posts from the rest only in JSON-LD. */
  get isPlainPage(): boolean {
    const isPost = this.#values.has("article:published_time") || ARTICLE_TYPE.test(this.#linkedData);
    return !isPost && /"@type"\s*:\s*\[?\s*"\w*Page"/.test(this.#linkedData);
  }

  /** Whether microdata or JSON-LD declares the page a forum's thread or a question, whose replies are content. */
  get isThread(): boolean {
    return this.#hasThreadItem || THREAD_TYPE.test(this.#linkedData);
  }

  #date(names: readonly string[], inLinkedData: RegExp): number | null {
    for (const name of names) {
      const value = this.#values.get(name);
      const date = value ? parseDate(value) : null;
      if (date !== null) return date;
    }
    const value = inLinkedData.exec(this.#linkedData)?.[1];
    return value ? parseDate(value) : null;
  }

  #set(name: string, value: string | undefined): void {
    const key = name.trim().toLowerCase();
    if (value && !this.#values.has(key)) this.#values.set(key, value);
  }

  #meta({ name, property, content = "", "http-equiv": pragma }: Attributes, box: number): void {
    const key = (name ?? property ?? pragma ?? "").trim().toLowerCase();
    if (key === "robots" || key === "itsy") this.robots.push(content);
    else if (key === "refresh") this.refresh ??= { content, box };
    else this.#set(key, content);
    if (property) this.#set(property, content);
  }

  #link({ rel = "", href, type = "", hreflang }: Attributes): void {
    if (!href) return;
    const relations = rel.toLowerCase().split(/\s+/);
    if (hreflang && relations.includes("alternate") && !FEED_TYPE.test(type) && hreflang !== "x-default")
      this.translations.push({ language: hreflang.trim().toLowerCase(), href });
    if (relations.includes("canonical")) this.canonical ??= href;
    else if (relations.includes("sitemap") || (relations.includes("alternate") && FEED_TYPE.test(type)))
      this.feeds.push(href);
    else if (relations.includes("next") || relations.includes("prev") || hreflang) this.related.push(href);
  }
}
