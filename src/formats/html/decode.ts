import { escapeText } from "entities/escape";
import { firstHeader } from "../../document/headers.ts";
import { decode } from "../decode.ts";
import { XHTML } from "../file-types.ts";
import { fileTypeOf, parseMediaType, type Resource } from "../media-type.ts";
import { elementTypeOf, VOID } from "./elements.ts";

/** Decodes an HTML or XHTML response to HTML. If `rendered` is given, it replaces the body. */
export function decodeHtml(page: Resource & { body: Buffer }, rendered?: string): string {
  const { charset, format } = parseMediaType(firstHeader(page.headers, "content-type"));
  const markup = rendered ?? decode(page.body, charset);
  const isXhtml = format === "xml" || fileTypeOf(page)?.mediaTypes[0] === XHTML || /^\s*<\?xml\s/.test(markup);
  return isXhtml ? xhtmlToHtml(markup) : markup;
}

const TOKEN = new RegExp(
  [
    /<!--.*?(?:-->|$)/,
    /<\?[^<]*?\?>/,
    /<!DOCTYPE[^<>[]*\[(?<declarations>.*?)(?:\]\s*>|$)/,
    /<!\[CDATA\[(?<data>.*?)(?:\]\]>|$)/,
    /<(?<slash>\/?)(?<name>[a-z][^\s/<>]*)(?=[\s/>])(?<rest>(?:[^<>"']|"[^<"]*"|'[^<']*')*)>/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gis",
);
const HTML_PREFIX = /xmlns:([\w.-]+)\s*=\s*["']http:\/\/www\.w3\.org\/1999\/xhtml["']/;

/**
 * Converts XHTML to equivalent HTML. An HTML parser would take everything after `<script/>` for a script, and CDATA for
 * a comment. Unlike an XML parser, this accepts markup that is not well-formed.
 */
export function xhtmlToHtml(xhtml: string): string {
  const prefix = `${HTML_PREFIX.exec(xhtml)?.[1] ?? ""}:`;
  /** The name of the open `script` or `style` element, whose text must not be escaped. */
  let raw: string | null = null;
  return xhtml.replace(TOKEN, (token, ...more) => {
    const { declarations, data, slash, name, rest }: Record<string, string | undefined> = more.at(-1);
    if (data !== undefined) return raw ? data.replace(/<\/(?=script|style)/gi, "<\\/") : escapeText(data);
    if (name === undefined || rest === undefined)
      return raw ? token : declarations === undefined ? "" : "<!DOCTYPE html>";
    const tag = name.startsWith(prefix) ? name.slice(prefix.length) : name;
    if (raw && !(slash && tag.toLowerCase() === raw)) return token;
    const closesItself = !slash && /(?:^|[\s"'])\/$/.test(rest);
    raw = !slash && !closesItself && /^(?:script|style)$/i.test(tag) ? tag.toLowerCase() : null;
    const needsEndTag = closesItself && !(elementTypeOf(tag).traits & VOID);
    return needsEndTag ? `<${tag}${rest.slice(0, -1)}></${tag}>` : `<${slash}${tag}${rest}>`;
  });
}
