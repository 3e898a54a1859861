import { isWebUrl } from "../../url/normalize.ts";
import type { RawAttributes } from "../html/attributes.ts";
import { readMarkup } from "../html/markup.ts";
import type { MarkupHandler } from "../html/nesting.ts";
import { rewriteCss } from "./css.ts";

/** A page needs its `asset`s in order to show. A `link` leads elsewhere, and an `identity` only names a page. */
export type Use = "asset" | "link" | "identity";
/** Takes an absolute web address, with its fragment, and gives what is to be written in its place. */
export type Replace = (url: string, use: Use) => string;

/** Scripts that load images late keep their addresses in these. */
const LATE = ["data-src", "data-srcset", "data-lazy-src", "data-lazy-srcset", "data-original"];
const ASSETS = new Map<string, readonly string[]>([
  ["img", ["src", "srcset", ...LATE]],
  ["source", ["src", "srcset", ...LATE]],
  ["video", ["src", "poster"]],
  ["object", ["data"]],
  ...["script", "audio", "track", "embed", "input"].map((tag) => [tag, ["src"]] as const),
  // Outside SVG, browsers read `image` as `img`.
  ["image", ["href", "xlink:href", "src", "srcset", ...LATE]],
  ...["use", "feimage"].map((tag) => [tag, ["href", "xlink:href"]] as const),
  ...["body", "table", "tr", "td", "th"].map((tag) => [tag, ["background"]] as const),
]);
const LINKS = new Map<string, readonly string[]>([
  ["a", ["href", "xlink:href"]],
  ["area", ["href"]],
  ["form", ["action"]],
  ["frame", ["src"]],
  ["iframe", ["src"]],
]);
const ASSET_RELATION = /stylesheet|icon|preload/i;
/** A candidate's URL runs to the next space, so it may hold commas, but not at its end. */
const CANDIDATE = /([^\s,](?:\S*[^\s,])?)([^,]*)/g;

/** `href` replaced, or null if it is no web address, or only points within its own document. */
export function replaced(href: string, base: string, use: Use, replace: Replace): string | null {
  const url = /^\s*(?:#|data:|$)/i.test(href) ? undefined : URL.parse(href, base)?.href;
  return url !== undefined && isWebUrl(url) ? replace(url, use) : null;
}

/**
 * `html` with each address in it replaced, and without what would keep a copy on disk from loading them. Only the tags
 * that change are written anew. With `isInert`, no script is left to run.
 */
export function rewriteMarkup(html: string, url: string, replace: Replace, isInert = false): string {
  let base: string | undefined;
  let output = "";
  let copied = 0;
  const put = (start: number, end: number, text: string): void => {
    if (start < copied) return;
    output += html.slice(copied, start) + text;
    copied = end;
  };
  const swap = (href: string, use: Use): string | null => replaced(href, base ?? url, use, replace);
  const startTag: MarkupHandler["startTag"] = ({ name, attributes, start, end }) => {
    const changed = rewriteAttributes(name, attributes, swap);
    if (name === "base" && attributes.href !== undefined) {
      base ??= URL.parse(attributes.href, url)?.href;
      delete changed.href;
    }
    if (name === "script" && isInert) changed.type = "text/plain";
    if (JSON.stringify(changed) !== JSON.stringify(attributes)) put(start, end, tagOf(html.slice(start, end), changed));
    if (name !== "style" || html[end - 2] === "/" || end < copied) return;
    const closing = /<\/style|$/gi;
    closing.lastIndex = end;
    const stop = closing.exec(html)?.index ?? end;
    put(
      end,
      stop,
      rewriteCss(html.slice(end, stop), (href) => swap(href, "asset")),
    );
  };
  readMarkup(html, { startTag, open() {}, text() {}, close() {} });
  return output + html.slice(copied);
}

function rewriteAttributes(
  tag: string,
  old: RawAttributes,
  swap: (href: string, use: Use) => string | null,
): RawAttributes {
  const attributes = { ...old };
  const swapAll = (names: readonly string[] = [], use: Use): void => {
    for (const name of names.filter((candidate) => old[candidate])) {
      attributes[name] = name.endsWith("srcset")
        ? old[name].replace(CANDIDATE, (_, href, descriptor) => (swap(href, use) ?? href) + descriptor)
        : (swap(old[name], use) ?? old[name]);
      // A file has no origin to be asked across, and a style sheet's bytes change with its addresses.
      if (use !== "asset" || isWebUrl(attributes[name])) continue;
      delete attributes.crossorigin;
      delete attributes.integrity;
    }
  };
  swapAll(ASSETS.get(tag), "asset");
  swapAll(LINKS.get(tag), "link");
  if (tag === "link") {
    const rel = old.rel ?? "";
    swapAll(["href", "imagesrcset"], ASSET_RELATION.test(rel) ? "asset" : /canonical/i.test(rel) ? "identity" : "link");
  }
  if (old.style) attributes.style = rewriteCss(old.style, (href) => swap(href, "asset"));
  const header = tag === "meta" ? old["http-equiv"]?.trim().toLowerCase() : undefined;
  if (header === "content-security-policy") delete attributes["http-equiv"];
  if (header === "refresh" && old.content) {
    const [, seconds, href] = /^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?["']?([^"']+)/i.exec(old.content) ?? [];
    if (href) attributes.content = `${seconds}; url=${swap(href, "link") ?? href}`;
  }
  return attributes;
}

function tagOf(written: string, attributes: RawAttributes): string {
  const pairs = Object.entries(attributes).map(
    ([name, value]) => ` ${name}="${value.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`,
  );
  return `${/^<[^\s/>]*/.exec(written)?.[0]}${pairs.join("")}${written.endsWith("/>") ? "/>" : ">"}`;
}
