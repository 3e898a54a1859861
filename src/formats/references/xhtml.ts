import { escapeText } from "entities/escape";
import { VOID } from "../html/constants.ts";
import { traitsOf } from "../html/elements.ts";
import { type HtmlResponse, htmlSourceOf } from "../html/source.ts";

/** An HTML or XHTML response as the text of an HTML file. */
export function decodeHtml(page: HtmlResponse): string {
  const { markup, isXhtml } = htmlSourceOf(page);
  return isXhtml ? xhtmlToHtml(markup.toString()) : markup.toString();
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
    const needsEndTag = closesItself && !(traitsOf(tag) & VOID);
    return needsEndTag ? `<${tag}${rest.slice(0, -1)}></${tag}>` : `<${slash}${tag}${rest}>`;
  });
}
