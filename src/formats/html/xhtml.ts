import { escapeText } from "entities/escape";
import { elementNamed, VOID } from "./elements.ts";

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
 * HTML that means what `xhtml` does. HTML would take all that follows `<script/>` for a script, and CDATA for a comment.
 * Markup that is not well-formed passes through, where an XML parser would refuse the page.
 */
export function xhtmlToHtml(xhtml: string): string {
  const prefix = `${HTML_PREFIX.exec(xhtml)?.[1] ?? ""}:`;
  /** The open `script` or `style`, whose text HTML takes as it stands. */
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
    const needsEndTag = closesItself && !(elementNamed(tag).traits & VOID);
    return needsEndTag ? `<${tag}${rest.slice(0, -1)}></${tag}>` : `<${slash}${tag}${rest}>`;
  });
}
