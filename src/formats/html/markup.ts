/**
 * Splits a whole page into tags and text, by the HTML standard's rules. A streaming parser must step through every
 * character and make a string of every name. This one leaps from sign to sign, and looks names up where they stand.
 */
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { SliceMap } from "../../base/slice-map.ts";
import { Attributes, NO_ATTRIBUTES, type RawAttributes } from "./attributes.ts";
import { type Element, ESCAPABLE_TEXT, elementNamed, FOREIGN, interned, RAW_TEXT } from "./elements.ts";
import { type MarkupHandler, Nesting } from "./nesting.ts";

const SPACE = 0x20;
const BANG = 0x21;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const EQUALS = 0x3d;
const TAG_END = 0x3e;
const QUESTION = 0x3f;
/** A site uses a few hundred names. A page of made-up ones is forgotten. */
const MAX_NAMES = 10_000;

const newNames = (): { elements: SliceMap<Element>; attributes: SliceMap<string> } => ({
  elements: new SliceMap(elementNamed),
  attributes: new SliceMap((name) => interned(name.toLowerCase())),
});
let names = newNames();

const isLetter = (unit: number): boolean => (unit | 0x20) >= 0x61 && (unit | 0x20) <= 0x7a;
const endsName = (unit: number): boolean => unit <= SPACE || unit === TAG_END || unit === SLASH;

export function readMarkup(html: string, handler: MarkupHandler): void {
  if (names.elements.size + names.attributes.size > MAX_NAMES) names = newNames();
  new MarkupReader(html, handler).run();
}

class MarkupReader {
  readonly #html: string;
  readonly #handler: MarkupHandler;
  readonly #nesting: Nesting;
  /** The first `&` that is not behind the last text or value. */
  #ampersand = -1;
  #attributes = NO_ATTRIBUTES;
  /** Collected only for a handler that has `startTag`. */
  #rawAttributes: RawAttributes | undefined;
  #endsInSlash = false;

  constructor(html: string, handler: MarkupHandler) {
    this.#html = html;
    this.#handler = handler;
    this.#nesting = new Nesting(handler);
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
    this.#nesting.finish();
  }

  /** Where `sign` next stands, or the page's length. */
  #find(sign: string, from: number): number {
    const found = this.#html.indexOf(sign, from);
    return found < 0 ? this.#html.length : found;
  }

  #findPattern(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    return pattern.exec(this.#html)?.index ?? this.#html.length;
  }

  /** The end of the page reads as the end of a tag, so that no loop runs past it. */
  #unitAt(at: number): number {
    return at < this.#html.length ? this.#html.charCodeAt(at) : TAG_END;
  }

  #hasReference(start: number, end: number): boolean {
    if (this.#ampersand < start) this.#ampersand = this.#find("&", start);
    return this.#ampersand < end;
  }

  #text(start: number, end: number): void {
    if (start >= end) return;
    const text = this.#html.slice(start, end);
    this.#handler.text(this.#hasReference(start, end) ? decodeHTML(text) : text);
  }

  // Each of these returns where the markup goes on.

  #startTag(start: number): number {
    let at = start + 1;
    while (!endsName(this.#unitAt(at))) at++;
    const element = names.elements.get(this.#html, start, at);
    at = this.#restOfTag(at);
    if (at > this.#html.length) return at;
    if (this.#rawAttributes)
      this.#handler.startTag?.({ name: element.name, attributes: this.#rawAttributes, start: start - 1, end: at });
    const isForeign = this.#nesting.isForeign || (element.traits & FOREIGN) !== 0;
    this.#nesting.start(element, this.#attributes, this.#endsInSlash && isForeign);
    return element.traits & (RAW_TEXT | ESCAPABLE_TEXT) && !isForeign ? this.#rawText(element, at) : at;
  }

  #endTag(start: number): number {
    if (!isLetter(this.#unitAt(start))) return this.#find(">", start) + 1;
    let at = start + 1;
    while (!endsName(this.#unitAt(at))) at++;
    const end = this.#restOfTag(at);
    if (end <= this.#html.length) this.#nesting.end(names.elements.get(this.#html, start, at));
    return end;
  }

  /** Reads the attributes. A tag that the page's end cuts short goes on past that end. */
  #restOfTag(start: number): number {
    this.#attributes = NO_ATTRIBUTES;
    if (this.#handler.startTag) this.#rawAttributes = {};
    this.#endsInSlash = false;
    let at = start;
    for (let unit = this.#unitAt(at); unit !== TAG_END; unit = this.#unitAt(at)) {
      this.#endsInSlash = unit === SLASH;
      at = endsName(unit) ? at + 1 : this.#attribute(at);
    }
    return at + 1;
  }

  #attribute(start: number): number {
    let at = start + 1;
    for (let unit = this.#unitAt(at); !endsName(unit) && unit !== EQUALS; unit = this.#unitAt(at)) at++;
    const name = names.attributes.get(this.#html, start, at);
    while (this.#unitAt(at) <= SPACE) at++;
    let value = "";
    if (this.#unitAt(at) === EQUALS) {
      for (at++; this.#unitAt(at) <= SPACE; ) at++;
      const first = this.#unitAt(at);
      const isQuoted = first === QUOTE || first === APOSTROPHE;
      const from = isQuoted ? at + 1 : at;
      if (isQuoted) at = this.#find(first === QUOTE ? '"' : "'", from);
      else while (this.#unitAt(at) > SPACE && this.#unitAt(at) !== TAG_END) at++;
      value = this.#html.slice(from, at);
      if (this.#hasReference(from, at)) value = decodeHTMLAttribute(value);
      if (isQuoted) at++;
    }
    if (this.#attributes === NO_ATTRIBUTES) this.#attributes = new Attributes();
    this.#attributes.set(name, value);
    if (this.#rawAttributes && !Object.hasOwn(this.#rawAttributes, name)) this.#rawAttributes[name] = value;
    return at;
  }

  #rawText({ name, traits }: Element, start: number): number {
    const html = this.#html;
    const isEndTagAt = (at: number): boolean =>
      html.slice(at + 2, at + 2 + name.length).toLowerCase() === name && endsName(this.#unitAt(at + 2 + name.length));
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
    if (!html.startsWith("<![CDATA[", start) || !this.#nesting.isForeign) return this.#find(">", start) + 1;
    const end = this.#find("]]>", start);
    this.#handler.text(html.slice(start + "<![CDATA[".length, end));
    return end + "]]>".length;
  }
}
