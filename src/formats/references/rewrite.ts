import { isWebUrl } from "../../url/normalize.ts";
import { decode } from "../decode.ts";
import { parseHtml } from "../html/events.ts";
import type { StartTag } from "../html/kernel.ts";
import { rewriteCss } from "./css.ts";

/** An `asset` is needed to display the page, a `link` leads to another page, and an `identity` is a canonical URL. */
type ReferenceRole = "asset" | "link" | "identity";
/** Maps an absolute HTTP(S) URL, with its fragment, to the text to write in its place. */
export type UrlReplacer = (url: string, role: ReferenceRole) => string;

type RawAttributes = Record<string, string>;

/** Attributes in which lazy-loading scripts keep an image's URL. */
const LAZY_ATTRIBUTES = ["data-src", "data-srcset", "data-lazy-src", "data-lazy-srcset", "data-original"];
const ASSET_ATTRIBUTES = new Map<string, readonly string[]>([
  ["img", ["src", "srcset", ...LAZY_ATTRIBUTES]],
  ["source", ["src", "srcset", ...LAZY_ATTRIBUTES]],
  ["video", ["src", "poster"]],
  ["object", ["data"]],
  ...["script", "audio", "track", "embed", "input"].map((tag) => [tag, ["src"]] as const),
  // Outside SVG, browsers read `image` as `img`.
  ["image", ["href", "xlink:href", "src", "srcset", ...LAZY_ATTRIBUTES]],
  ...["use", "feimage"].map((tag) => [tag, ["href", "xlink:href"]] as const),
  ...["body", "table", "tr", "td", "th"].map((tag) => [tag, ["background"]] as const),
]);
const LINK_ATTRIBUTES = new Map<string, readonly string[]>([
  ["a", ["href", "xlink:href"]],
  ["area", ["href"]],
  ["form", ["action"]],
  ["frame", ["src"]],
  ["iframe", ["src"]],
]);
const ASSET_RELATION = /stylesheet|icon|preload/i;
/** One candidate of a `srcset`. Its URL ends at a space, and may contain commas but not end in one. */
const SRCSET_CANDIDATE = /([^\s,](?:\S*[^\s,])?)([^,]*)/g;

/** Resolves and replaces `href`. Null if it is not an HTTP(S) URL, or is only a fragment. */
function replaceHref(href: string, base: string, role: ReferenceRole, replace: UrlReplacer): string | null {
  const url = /^\s*(?:#|data:|$)/i.test(href) ? undefined : URL.parse(href, base)?.href;
  return url !== undefined && isWebUrl(url) ? replace(url, role) : null;
}

/**
 * Replaces every URL in `html`, and removes attributes that would stop a copy on disk from loading its assets. Tags
 * that do not change keep their original text.
 */
export function rewriteHtml(html: string, url: string, replace: UrlReplacer, disableScripts = false): string {
  let base: string | undefined;
  let output = "";
  let copied = 0;
  const splice = (start: number, end: number, text: string): void => {
    if (start < copied) return;
    output += html.slice(copied, start) + text;
    copied = end;
  };
  const rewrite = (href: string, role: ReferenceRole): string | null => replaceHref(href, base ?? url, role, replace);
  const open = ({ name, attributes, start, end }: StartTag): void => {
    const changed = rewriteAttributes(name, attributes as RawAttributes, rewrite);
    if (name === "base" && attributes.href !== undefined) {
      base ??= URL.parse(attributes.href, url)?.href;
      delete changed.href;
    }
    if (name === "script" && disableScripts) changed.type = "text/plain";
    if (JSON.stringify(changed) !== JSON.stringify(attributes))
      splice(start, end, serializeTag(html.slice(start, end), changed));
    if (name !== "style" || html[end - 2] === "/" || end < copied) return;
    const closing = /<\/style|$/gi;
    closing.lastIndex = end;
    const stop = closing.exec(html)?.index ?? end;
    splice(
      end,
      stop,
      rewriteCss(html.slice(end, stop), (href) => rewrite(href, "asset")),
    );
  };
  parseHtml({ markup: html, isXhtml: false }, { open });
  return output + html.slice(copied);
}

function rewriteAttributes(
  tag: string,
  old: RawAttributes,
  rewrite: (href: string, role: ReferenceRole) => string | null,
): RawAttributes {
  const attributes = { ...old };
  const rewriteAll = (names: readonly string[] = [], role: ReferenceRole): void => {
    for (const name of names.filter((candidate) => old[candidate])) {
      attributes[name] = name.endsWith("srcset")
        ? old[name].replace(SRCSET_CANDIDATE, (_, href, descriptor) => (rewrite(href, role) ?? href) + descriptor)
        : (rewrite(old[name], role) ?? old[name]);
      // CORS requests fail from `file:` pages, and rewriting a style sheet invalidates its integrity hash.
      if (role !== "asset" || isWebUrl(attributes[name])) continue;
      delete attributes.crossorigin;
      delete attributes.integrity;
    }
  };
  rewriteAll(ASSET_ATTRIBUTES.get(tag), "asset");
  rewriteAll(LINK_ATTRIBUTES.get(tag), "link");
  if (tag === "link") {
    const rel = old.rel ?? "";
    rewriteAll(
      ["href", "imagesrcset"],
      ASSET_RELATION.test(rel) ? "asset" : /canonical/i.test(rel) ? "identity" : "link",
    );
  }
  if (old.style) attributes.style = rewriteCss(old.style, (href) => rewrite(href, "asset"));
  const header = tag === "meta" ? old["http-equiv"]?.trim().toLowerCase() : undefined;
  if (header === "content-security-policy") delete attributes["http-equiv"];
  if (header === "refresh" && old.content) {
    const [, seconds, href] = /^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?["']?([^"']+)/i.exec(old.content) ?? [];
    if (href) attributes.content = `${seconds}; url=${rewrite(href, "link") ?? href}`;
  }
  return attributes;
}

function serializeTag(written: string, attributes: RawAttributes): string {
  const pairs = Object.entries(attributes).map(
    ([name, value]) => ` ${name}="${value.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`,
  );
  return `${/^<[^\s/>]*/.exec(written)?.[0]}${pairs.join("")}${written.endsWith("/>") ? "/>" : ">"}`;
}

/** Decodes a style sheet and replaces every URL in it. */
export function rewriteStyleSheet(
  body: Buffer,
  charset: string | undefined,
  url: string,
  replace: UrlReplacer,
): string {
  const declared = /^@charset "([\w-]+)";/.exec(body.toString("latin1", 0, 100))?.[1];
  return rewriteCss(decode(body, charset ?? declared ?? "utf-8"), (href) => replaceHref(href, url, "asset", replace));
}
