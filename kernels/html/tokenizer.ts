// An HTML tokenizer for a page that is wholly in memory. Names, values and texts are ranges of the page, not copies.
import { ESCAPABLE_TEXT, FOREIGN, RAW_TEXT } from "../../src/formats/html/constants";
import {
  AMPERSAND,
  APOSTROPHE,
  BANG,
  COLON,
  EQUALS,
  GREATER_THAN,
  LEFT_BRACKET,
  LESS_THAN,
  QUESTION,
  QUOTE,
  RIGHT_BRACKET,
  SLASH,
  SPACE,
} from "../base/ascii";
import { EMPTY, Text } from "../base/text";
import { isAsciiLetter } from "../base/unicode";
import { Attribute, Element } from "./element";
import { nameIn, Tag, withUnit } from "./names";
import { decodeReferences } from "./references";
import { HtmlHandler, TagBalancer } from "./tag-balancer";

const CDATA = "<![CDATA[";
const XMLNS = "xmlns:";

function endsName(unit: i32): bool {
  return unit <= SPACE || unit === GREATER_THAN || unit === SLASH;
}

/** In XHTML any tag may close itself, and CDATA is text. Unlike an XML parser, this takes what is not well-formed. */
export function parseHtml(html: Text, isXhtml: bool, handler: HtmlHandler): void {
  new HtmlTokenizer(html, isXhtml, handler).run();
}

@unmanaged
class HtmlTokenizer {
  private readonly balancer: TagBalancer;
  /** The index of the next `&`, cached so that the page is searched for character references only once. */
  private ampersand: i32 = -1;
  private endsInSlash: bool = false;
  /** The name that was last read. */
  private name: u64 = 0;
  /** What an XHTML page has declared to stand before the names of its elements. */
  private prefix: Text = EMPTY;

  constructor(
    private readonly html: Text,
    private readonly isXhtml: bool,
    private readonly handler: HtmlHandler,
  ) {
    this.balancer = new TagBalancer(handler);
  }

  run(): void {
    const html = this.html;
    let textStart = 0;
    for (let at = html.find(LESS_THAN); at + 1 < html.length; at = html.find(LESS_THAN, at)) {
      const next = html[at + 1];
      if (!isAsciiLetter(next) && next !== SLASH && next !== BANG && next !== QUESTION) {
        at++;
        continue;
      }
      this.text(textStart, at);
      at = next === SLASH ? this.endTag(at + 2) : isAsciiLetter(next) ? this.startTag(at + 1) : this.comment(at);
      textStart = at;
    }
    this.text(textStart, html.length);
    this.balancer.finish();
  }

  /** It is `>` past the end of the page, so that every loop over a tag terminates. */
  @inline private unitAt(at: i32): i32 {
    return at < this.html.length ? this.html[at] : GREATER_THAN;
  }

  @inline private hasReference(start: i32, end: i32): bool {
    if (this.ampersand < start) this.ampersand = this.html.find(AMPERSAND, start);
    return this.ampersand < end;
  }

  private text(start: i32, end: i32): void {
    if (start >= end) return;
    const text = this.html.slice(start, end);
    this.handler.text(this.hasReference(start, end) ? decodeReferences(text, false) : text);
  }

  // The methods below that return a number return the index at which tokenizing goes on.

  private startTag(start: i32): i32 {
    const nameEnd = this.readName(start, false);
    const name = this.name;
    const element = this.newElement(start, nameEnd);
    const end = this.restOfTag(nameEnd, element);
    if (end > this.html.length) return end;
    element.tagStart = start - 1;
    element.tagEnd = end;
    element.setName(this.prefix.isEmpty ? name : this.dropPrefix(element));
    const isForeign = this.balancer.isForeign || (element.traits & FOREIGN) !== 0;
    const closesItself = this.endsInSlash && (isForeign || this.isXhtml);
    this.balancer.start(element, closesItself);
    const isRaw = (element.traits & (this.isXhtml ? RAW_TEXT : RAW_TEXT | ESCAPABLE_TEXT)) !== 0;
    return isRaw && !isForeign && !closesItself ? this.rawText(element, end) : end;
  }

  private endTag(start: i32): i32 {
    if (!isAsciiLetter(this.unitAt(start))) return this.html.find(GREATER_THAN, start) + 1;
    const nameEnd = this.readName(start, false);
    const name = this.prefix.isEmpty ? this.name : this.dropPrefix(this.html.slice(start, nameEnd));
    const isBare = this.unitAt(nameEnd) === GREATER_THAN;
    const end = isBare ? nameEnd + 1 : this.restOfTag(nameEnd, this.newElement(start, nameEnd));
    if (end > this.html.length || this.balancer.end(name) || (name !== Tag.P && name !== Tag.BR)) return end;
    const stray = this.newElement(nameEnd - (name === Tag.P ? 1 : 2), nameEnd);
    stray.setName(name);
    this.balancer.start(stray, true);
    return end;
  }

  @inline private newElement(nameStart: i32, nameEnd: i32): Element {
    return new Element(this.html.start + 2 * nameStart, this.html.start + 2 * nameEnd);
  }

  @inline private readName(start: i32, isAttribute: bool): i32 {
    let name = withUnit(0, this.html[start]);
    let at = start + 1;
    for (let unit = this.unitAt(at); !endsName(unit) && !(isAttribute && unit === EQUALS); unit = this.unitAt(++at))
      name = withUnit(name, unit);
    this.name = name;
    return at;
  }

  /** Shortens a tag's name by the page's prefix, if it has that, and returns it as a number. */
  private dropPrefix(name: Text): u64 {
    const length = this.prefix.length;
    if (name.at(length) === COLON && name.slice(0, length).equals(this.prefix)) name.start += 2 * (length + 1);
    return nameIn(name);
  }

  /** Reads the attributes and the closing `>`. For a truncated tag, the result is greater than the page's length. */
  private restOfTag(start: i32, element: Element): i32 {
    this.endsInSlash = false;
    let at = start;
    for (let unit = this.unitAt(at); unit !== GREATER_THAN; unit = this.unitAt(at)) {
      this.endsInSlash = unit === SLASH;
      at = endsName(unit) ? at + 1 : this.attribute(at, element);
    }
    return at + 1;
  }

  private attribute(start: i32, element: Element): i32 {
    const nameEnd = this.readName(start, true);
    const attribute = new Attribute(0, 0);
    attribute.name = this.name;
    attribute.nameStart = this.html.start + 2 * start;
    attribute.nameEnd = this.html.start + 2 * nameEnd;
    element.add(attribute);
    let at = this.skipSpace(nameEnd);
    if (this.unitAt(at) !== EQUALS) return at;
    at = this.value(this.skipSpace(at + 1), attribute);
    if (this.isXhtml && this.html.hasAt(start, XMLNS) && attribute.is("http://www.w3.org/1999/xhtml"))
      this.prefix = this.html.slice(start + XMLNS.length, nameEnd);
    return at;
  }

  private value(start: i32, attribute: Attribute): i32 {
    const first = this.unitAt(start);
    const isQuoted = first === QUOTE || first === APOSTROPHE;
    const from = start + i32(isQuoted);
    let end = isQuoted ? this.html.find(first, from) : from;
    while (!isQuoted && this.unitAt(end) > SPACE && this.unitAt(end) !== GREATER_THAN) end++;
    attribute.start = this.html.start + 2 * from;
    attribute.end = this.html.start + 2 * end;
    if (this.hasReference(from, end)) {
      const decoded = decodeReferences(attribute, true);
      attribute.start = decoded.start;
      attribute.end = decoded.end;
    }
    return end + i32(isQuoted);
  }

  @inline private skipSpace(start: i32): i32 {
    let at = start;
    while (this.unitAt(at) <= SPACE) at++;
    return at;
  }

  private rawText(element: Element, start: i32): i32 {
    const html = this.html;
    let end = element.name === Tag.PLAINTEXT ? html.length : html.find(LESS_THAN, start);
    while (end < html.length && !this.isEndTagAt(end, element)) {
      if (this.isXhtml && html.hasAt(end, CDATA)) end = html.findLiteral("]]>", end);
      end = html.find(LESS_THAN, end + 1);
    }
    if (element.traits & ESCAPABLE_TEXT) this.text(start, end);
    else if (end > start) this.handler.text(html.slice(start, end));
    return end;
  }

  private isEndTagAt(at: i32, element: Element): bool {
    const html = this.html;
    if (html.at(at + 1) !== SLASH) return false;
    const last = min(html.length, at + 2 + this.prefix.length + 1 + element.length);
    let end = at + 2;
    while (end < last && !endsName(html[end])) end++;
    return endsName(this.unitAt(end)) && this.dropPrefix(html.slice(at + 2, end)) === element.name;
  }

  /** A comment, or anything else that starts with `<!` or `<?`. */
  private comment(start: i32): i32 {
    const html = this.html;
    if (html.hasAt(start, "<!--")) return this.commentEnd(start);
    if (html.hasAt(start, CDATA) && (this.isXhtml || this.balancer.isForeign)) {
      const end = html.findLiteral("]]>", start);
      if (end > start + CDATA.length) this.handler.text(html.slice(start + CDATA.length, end));
      return end + "]]>".length;
    }
    const end = html.find(GREATER_THAN, start);
    return (this.isXhtml ? this.xmlDeclarationEnd(start, end) : end) + 1;
  }

  /** `<!-->` is a whole comment, and `--!>` ends one too. */
  private commentEnd(start: i32): i32 {
    const html = this.html;
    let end = html.find(GREATER_THAN, start);
    while (end < html.length && !html.hasAt(end - 2, "--") && !(end - 3 >= start + 4 && html.hasAt(end - 3, "--!")))
      end = html.find(GREATER_THAN, end + 1);
    return end + 1;
  }

  /** A processing instruction, and a document type that declares entities, may go on past their `first` `>`. */
  private xmlDeclarationEnd(start: i32, first: i32): i32 {
    const html = this.html;
    if (html[start + 1] === QUESTION) {
      const beforeNextTag = html.slice(0, html.find(LESS_THAN, start + 1));
      const end = beforeNextTag.findLiteral("?>", start);
      return end < beforeNextTag.length ? end + 1 : first;
    }
    if (!html.hasAt(start, "<!DOCTYPE") || html.slice(0, first).find(LEFT_BRACKET, start) === first) return first;
    let end = start;
    do end = this.skipSpace(html.find(RIGHT_BRACKET, end) + 1);
    while (this.unitAt(end) !== GREATER_THAN);
    return end;
  }
}
