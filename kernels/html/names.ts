// The name of a tag or an attribute is a number, so comparing two is one instruction. Each character is a digit of it,
// and only a name of over nine characters can share its number.
import { Text } from "../base/text";
import { isCapital } from "../base/unicode";

export function withUnit(name: u64, unit: i32): u64 {
  return name * 131 + u64(isCapital(unit) ? unit | 0x20 : unit);
}

export function nameIn(text: Text): u64 {
  let name: u64 = 0;
  for (let i = 0; i < text.length; i++) name = withUnit(name, text[i]);
  return name;
}

function nameOf(literal: string): u64 {
  return nameIn(Text.of(literal));
}

export namespace Tag {
  export const A = nameOf("a");
  export const AREA = nameOf("area");
  export const ARTICLE = nameOf("article");
  export const ASIDE = nameOf("aside");
  export const BLOCKQUOTE = nameOf("blockquote");
  export const BODY = nameOf("body");
  export const BR = nameOf("br");
  export const CODE = nameOf("code");
  export const DD = nameOf("dd");
  export const DIALOG = nameOf("dialog");
  export const DIV = nameOf("div");
  export const DT = nameOf("dt");
  export const FIGCAPTION = nameOf("figcaption");
  export const FIGURE = nameOf("figure");
  export const FOOTER = nameOf("footer");
  export const FOREIGNOBJECT = nameOf("foreignobject");
  export const FORM = nameOf("form");
  export const FRAME = nameOf("frame");
  export const G = nameOf("g");
  export const H1 = nameOf("h1");
  export const H2 = nameOf("h2");
  export const HEADER = nameOf("header");
  export const HTML = nameOf("html");
  export const IFRAME = nameOf("iframe");
  export const IMG = nameOf("img");
  export const INPUT = nameOf("input");
  export const LI = nameOf("li");
  export const LINK = nameOf("link");
  export const MAIN = nameOf("main");
  export const MATH = nameOf("math");
  export const MENU = nameOf("menu");
  export const META = nameOf("meta");
  export const MJX_MATH = nameOf("mjx-math");
  export const NAV = nameOf("nav");
  export const NOBR = nameOf("nobr");
  export const NOFRAMES = nameOf("noframes");
  export const NOSCRIPT = nameOf("noscript");
  export const OBJECT = nameOf("object");
  export const OL = nameOf("ol");
  export const P = nameOf("p");
  export const PLAINTEXT = nameOf("plaintext");
  export const PRE = nameOf("pre");
  export const SCRIPT = nameOf("script");
  export const SEARCH = nameOf("search");
  export const SECTION = nameOf("section");
  export const SELECT = nameOf("select");
  export const SPAN = nameOf("span");
  export const SUMMARY = nameOf("summary");
  export const SUP = nameOf("sup");
  export const SVG = nameOf("svg");
  export const SWITCH = nameOf("switch");
  export const TABLE = nameOf("table");
  export const TD = nameOf("td");
  export const TEMPLATE = nameOf("template");
  export const TEXT = nameOf("text");
  export const TH = nameOf("th");
  export const TR = nameOf("tr");
  export const TSPAN = nameOf("tspan");
  export const UL = nameOf("ul");
}

export namespace Attr {
  export const ALT = nameOf("alt");
  export const ARIA_HIDDEN = nameOf("aria-hidden");
  export const ARIA_LEVEL = nameOf("aria-level");
  export const CLASS = nameOf("class");
  export const COLSPAN = nameOf("colspan");
  export const DATA = nameOf("data");
  export const DATA_ITSY_CONTENT = nameOf("data-itsy-content");
  export const DATA_ITSY_IGNORE = nameOf("data-itsy-ignore");
  export const DATA_METHOD = nameOf("data-method");
  export const DATA_NOSNIPPET = nameOf("data-nosnippet");
  export const DATA_TURBO_METHOD = nameOf("data-turbo-method");
  export const DY = nameOf("dy");
  export const HREF = nameOf("href");
  export const HTTP_EQUIV = nameOf("http-equiv");
  export const ID = nameOf("id");
  export const ITEMPROP = nameOf("itemprop");
  export const ITEMTYPE = nameOf("itemtype");
  export const LANG = nameOf("lang");
  export const NAME = nameOf("name");
  export const PROPERTY = nameOf("property");
  export const REL = nameOf("rel");
  export const ROLE = nameOf("role");
  export const ROWSPAN = nameOf("rowspan");
  export const SCOPE = nameOf("scope");
  export const SHADOWROOT = nameOf("shadowroot");
  export const SHADOWROOTMODE = nameOf("shadowrootmode");
  export const SLOT = nameOf("slot");
  export const SRC = nameOf("src");
  export const SRCDOC = nameOf("srcdoc");
  export const STYLE = nameOf("style");
  export const TITLE = nameOf("title");
  export const TYPE = nameOf("type");
  export const X = nameOf("x");
  export const XLINK_HREF = nameOf("xlink:href");
  export const XML_LANG = nameOf("xml:lang");
}
