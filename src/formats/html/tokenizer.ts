/**
 * An HTML tokenizer for a page that is wholly in memory. It is faster than a streaming one because it finds delimiters
 * with `indexOf`, and looks up tag and attribute names without making strings of them.
 */
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { SubstringCache } from "../../base/substring-cache.ts";
import { Attributes, NO_ATTRIBUTES, type RawAttributes } from "./attributes.ts";
import { type ElementType, ESCAPABLE_TEXT, elementTypeOf, FOREIGN, interned, RAW_TEXT } from "./elements.ts";
import { type HtmlHandler, TagBalancer } from "./tag-balancer.ts";

const SPACE = 0x20;
const BANG = 0x21;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const EQUALS = 0x3d;
const TAG_END = 0x3e;
const QUESTION = 0x3f;
/** The name caches are cleared at this size, so that pages of made-up names cannot grow them without bound. */
const MAX_CACHED_NAMES = 10_000;

const newNameCaches = (): { elements: SubstringCache<ElementType>; attributes: SubstringCache<string> } => ({
  elements: new SubstringCache(elementTypeOf),
  attributes: new SubstringCache((name) => interned(name.toLowerCase())),
});
let nameCaches = newNameCaches();

const isLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
const endsName = (code: number): boolean => code <= SPACE || code === TAG_END || code === SLASH;

export function parseHtml(html: string, handler: HtmlHandler): void {
  if (nameCaches.elements.size + nameCaches.attributes.size > MAX_CACHED_NAMES) nameCaches = newNameCaches();
  new HtmlTokenizer(html, handler).run();
}

class HtmlTokenizer {
  readonly #html: string;
  readonly #handler: HtmlHandler;
  readonly #treeBuilder: TagBalancer;
  /** The position of the next `&`, cached so that the page is searched for character references only once. */
  #ampersand = -1;
  #attributes = NO_ATTRIBUTES;
  /** Collected only for a handler that has `startTag`. */
  #rawAttributes: RawAttributes | undefined;
  #endsInSlash = false;

  constructor(html: string, handler: HtmlHandler) {
    this.#html = html;
    this.#handler = handler;
    this.#treeBuilder = new TagBalancer(handler);
  }

  run(): void {
    const html = this.#html;
    let textStart = 0;
    for (let at = this.#find("<", 0); at + 1 < html.length; at = this.#find("<", at)) {
      const next = html.charCodeAt(at + 1);
      if (!isLetter(next) && next !== SLASH && next !== BANG && next !== QUESTION) {
        at++;
        continue;
      }
      this.#text(textStart, at);
      at = next === SLASH ? this.#endTag(at + 2) : isLetter(next) ? this.#startTag(at + 1) : this.#comment(at);
      textStart = at;
    }
    this.#text(textStart, html.length);
    this.#treeBuilder.finish();
  }

  /** Like `indexOf`, but returns the page's length if there is no match. */
  #find(delimiter: string, from: number): number {
    const found = this.#html.indexOf(delimiter, from);
    return found < 0 ? this.#html.length : found;
  }

  #findPattern(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    return pattern.exec(this.#html)?.index ?? this.#html.length;
  }

  /** Returns `>` past the end of the page, so that every loop over a tag terminates. */
  #codeAt(at: number): number {
    return at < this.#html.length ? this.#html.charCodeAt(at) : TAG_END;
  }

  #hasCharacterReference(start: number, end: number): boolean {
    if (this.#ampersand < start) this.#ampersand = this.#find("&", start);
    return this.#ampersand < end;
  }

  #text(start: number, end: number): void {
    if (start >= end) return;
    const text = this.#html.slice(start, end);
    this.#handler.text(this.#hasCharacterReference(start, end) ? decodeHTML(text) : text);
  }

  // The methods below return the position at which tokenizing continues.

  #startTag(start: number): number {
    let at = start + 1;
    while (!endsName(this.#codeAt(at))) at++;
    const element = nameCaches.elements.get(this.#html, start, at);
    at = this.#restOfTag(at);
    if (at > this.#html.length) return at;
    if (this.#rawAttributes)
      this.#handler.startTag?.({ name: element.name, attributes: this.#rawAttributes, start: start - 1, end: at });
    const isForeign = this.#treeBuilder.isForeign || (element.traits & FOREIGN) !== 0;
    this.#treeBuilder.start(element, this.#attributes, this.#endsInSlash && isForeign);
    return element.traits & (RAW_TEXT | ESCAPABLE_TEXT) && !isForeign ? this.#rawText(element, at) : at;
  }

  #endTag(start: number): number {
    if (!isLetter(this.#codeAt(start))) return this.#find(">", start) + 1;
    let at = start + 1;
    while (!endsName(this.#codeAt(at))) at++;
    const end = this.#restOfTag(at);
    if (end <= this.#html.length) this.#treeBuilder.end(nameCaches.elements.get(this.#html, start, at));
    return end;
  }

  /** Reads the attributes and the closing `>`. For a truncated tag, the result is greater than the page's length. */
  #restOfTag(start: number): number {
    this.#attributes = NO_ATTRIBUTES;
    if (this.#handler.startTag) this.#rawAttributes = {};
    this.#endsInSlash = false;
    let at = start;
    for (let code = this.#codeAt(at); code !== TAG_END; code = this.#codeAt(at)) {
      this.#endsInSlash = code === SLASH;
      at = endsName(code) ? at + 1 : this.#attribute(at);
    }
    return at + 1;
  }

  #attribute(start: number): number {
    let at = start + 1;
    for (let code = this.#codeAt(at); !endsName(code) && code !== EQUALS; code = this.#codeAt(at)) at++;
    const name = nameCaches.attributes.get(this.#html, start, at);
    while (this.#codeAt(at) <= SPACE) at++;
    let value = "";
    if (this.#codeAt(at) === EQUALS) {
      for (at++; this.#codeAt(at) <= SPACE; ) at++;
      const first = this.#codeAt(at);
      const isQuoted = first === QUOTE || first === APOSTROPHE;
      const from = isQuoted ? at + 1 : at;
      if (isQuoted) at = this.#find(first === QUOTE ? '"' : "'", from);
      else while (this.#codeAt(at) > SPACE && this.#codeAt(at) !== TAG_END) at++;
      value = this.#html.slice(from, at);
      if (this.#hasCharacterReference(from, at)) value = decodeHTMLAttribute(value);
      if (isQuoted) at++;
    }
    if (this.#attributes === NO_ATTRIBUTES) this.#attributes = new Attributes();
    this.#attributes.set(name, value);
    if (this.#rawAttributes && !Object.hasOwn(this.#rawAttributes, name)) this.#rawAttributes[name] = value;
    return at;
  }

  #rawText({ name, traits }: ElementType, start: number): number {
    const html = this.#html;
    const isEndTagAt = (at: number): boolean =>
      html.slice(at + 2, at + 2 + name.length).toLowerCase() === name && endsName(this.#codeAt(at + 2 + name.length));
    let end = name === "plaintext" ? html.length : this.#find("</", start);
    while (end < html.length && !isEndTagAt(end)) end = this.#find("</", end + 2);
    if (traits & ESCAPABLE_TEXT) this.#text(start, end);
    else if (end > start) this.#handler.text(html.slice(start, end));
    return end;
  }

  /** A comment, or anything else that starts with `<!` or `<?`. */
  #comment(start: number): number {
    const html = this.#html;
    if (html.startsWith("<!--", start)) return this.#find(">", this.#findPattern(/-->|(?<!<!-?)--!>/g, start + 2)) + 1;
    if (!html.startsWith("<![CDATA[", start) || !this.#treeBuilder.isForeign) return this.#find(">", start) + 1;
    const end = this.#find("]]>", start);
    this.#handler.text(html.slice(start + "<![CDATA[".length, end));
    return end + "]]>".length;
  }
}
