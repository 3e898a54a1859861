// Parses listings: sitemaps, sitemap indexes, and RSS and Atom feeds.
import { parseDate } from "../document/dates.ts";
import { UnreadableDocumentError } from "../document/document.ts";
import { isWebUrl, normalizeUrl } from "../url/normalize.ts";
import { decode } from "./decode.ts";

interface ListedUrl {
  url: string;
  /** A feed entry's publication date. A sitemap's `lastmod` is ignored, as it is usually the time of the last build. */
  date: number | null;
}

export interface Listing {
  /** An `index` lists other listings. */
  kind: "sitemap" | "index" | "feed";
  items: ListedUrl[];
}

/** An Atom entry's `alternate` link. */
interface AtomLink {
  href: string;
  isPage: boolean;
}

const MAX_XML_DEPTH = 200;
const KIND_OF_ROOT = new Map<string, Listing["kind"]>([
  ["urlset", "sitemap"],
  ["sitemapindex", "index"],
  ["rss", "feed"],
  ["rdf", "feed"],
  ["feed", "feed"],
]);
const ITEM_TAGS = new Set(["url", "sitemap", "item", "entry"]);
const DATE_TAGS = ["published", "pubdate", "date", "issued", "updated", "modified"];

/** Detects the kind of listing from the content, since media types are unreliable. Null if it is not a listing. */
export async function parseListing(body: Buffer, url: string, charset?: string): Promise<Listing | null> {
  if (/^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype )?html/i.test(body.toString("latin1", 0, 128))) return null;
  const start = decode(body.subarray(0, 4096), charset).trimStart();
  if (!start.startsWith("<")) return isWebUrl(start) ? parseUrlList(decode(body, charset)) : null;
  const root = /<([a-z][\w:.-]*)/i.exec(start.replace(/<!--.*?-->/gs, ""))?.[1] ?? "";
  const kind = KIND_OF_ROOT.get(localName(root));
  return kind ? { kind, items: await parseItems(decode(body, charset), url) } : null;
}

function parseUrlList(text: string): Listing | null {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  const urls = lines.flatMap((line) => (/\S\s+\S/.test(line) ? [] : (normalizeUrl(line) ?? [])));
  return urls.length * 2 > lines.length ? { kind: "sitemap", items: urls.map((url) => ({ url, date: null })) } : null;
}

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1).toLowerCase();
}

async function parseItems(xml: string, documentUrl: string): Promise<ListedUrl[]> {
  const { Parser } = await import("htmlparser2");
  const items: ListedUrl[] = [];
  // The base URL in force in each open element.
  const bases = [documentUrl];
  let itemDepth = 0;
  let fields = new Map<string, string>();
  let links: AtomLink[] = [];
  let text = "";
  let ownText = "";
  const setField = (name: string, value: string): void => {
    if (value.trim() !== "" && !fields.has(name)) fields.set(name, value.trim());
  };
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const outer = bases[bases.length - 1];
        const base = attributes["xml:base"] ? (URL.parse(attributes["xml:base"], outer)?.href ?? outer) : outer;
        if (bases.push(base) > MAX_XML_DEPTH)
          throw new UnreadableDocumentError("too-large", `it nests deeper than ${MAX_XML_DEPTH} elements`);
        if (itemDepth === 0 && ITEM_TAGS.has(localName(name)) && (bases.length === 3 || localName(name) === "item")) {
          itemDepth = bases.length;
          fields = new Map();
          links = [];
          ownText = "";
        } else if (bases.length === itemDepth + 1) {
          text = "";
          const { href, rel = "alternate", type = "html" } = attributes;
          if (localName(name) === "link" && href && /(?:^|\/)alternate$/i.test(rel.trim()))
            links.push({ href: URL.parse(href, base)?.href ?? "", isPage: /html/i.test(type) });
        }
      },
      ontext(piece) {
        if (bases.length === itemDepth + 1) text += piece;
        else if (bases.length === itemDepth) ownText += piece;
      },
      onclosetag(name) {
        if (itemDepth > 0 && bases.length === itemDepth + 1) setField(localName(name), text);
        if (bases.length === itemDepth) {
          // Some sitemaps leave out the `loc` element around a URL.
          if (isWebUrl(ownText.trim())) setField("loc", ownText);
          items.push(...toItems(fields, links, bases[bases.length - 1]));
          itemDepth = 0;
        }
        bases.pop();
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return items;
}

/** An entry of a feed may link to its post in several languages, and to other forms of it, such as a PDF. */
function toItems(fields: ReadonlyMap<string, string>, links: readonly AtomLink[], base: string): ListedUrl[] {
  const choices = [
    [fields.get("loc") ?? fields.get("origlink")],
    [fields.get("link"), ...links.filter(({ isPage }) => isPage).map(({ href }) => href)],
    links.map(({ href }) => href),
    [fields.get("guid")].filter((guid) => isWebUrl(guid ?? "")),
  ];
  const hrefs = choices.find((choice) => choice.some(Boolean)) ?? [];
  const date = DATE_TAGS.map((tag) => parseDate(fields.get(tag) ?? "")).find((one) => one !== null) ?? null;
  return hrefs.flatMap((href) => (href && normalizeUrl(href, base)) || []).map((url) => ({ url, date }));
}
