// Markdown is rendered to HTML, which may hold anything. What is sent is written anew from a list of what is harmless.

import { type ChildNode, type Element, isTag, isText } from "domhandler";
import { type Html, type HtmlContent, html } from "./html.ts";

const namesIn = (list: string): Set<string> => new Set(list.split(" "));
const BLOCKS = namesIn(
  "p div h1 h2 h3 h4 h5 h6 ul ol li dl dt dd blockquote details summary figure figcaption table caption thead tbody tfoot tr th td",
);
const INLINES = namesIn("em strong b i u s del ins code kbd samp var sub sup small mark q abbr span");
const OLD_NAMES = new Map(Object.entries({ strike: "s", tt: "code", center: "div" }));
/** What is inside these is not text for a reader. Any other unknown element gives way to its content. */
const UNSEEN = namesIn("script style template head title textarea select iframe object svg noscript noembed noframes");
const NUMBERS = ["start", "value", "colspan", "rowspan", "width", "height"];
const MAX_DEPTH = 100;

/** What depends on whose text it is. */
export interface MarkupRules {
  /** `content` is safe already. */
  link(href: string, content: HtmlContent): HtmlContent;
  /** Where the picture is loaded from. With null, its alt text stands for it. */
  picture(source: string): string | null;
  /** For text that is neither code nor in a link. */
  prose(text: string): HtmlContent;
  /** The level that every heading gets. Without it, they keep their own. */
  headingLevel?: number;
}

export function safeMarkup(nodes: readonly ChildNode[], rules: MarkupRules, depth = 0): HtmlContent {
  return nodes.map((node) => {
    if (isText(node)) return rules.prose(node.data);
    return isTag(node) && isShown(node) && depth < MAX_DEPTH && elementOf(node, rules, depth);
  });
}

function isShown({ name, attribs }: Element): boolean {
  return !UNSEEN.has(name) && !("hidden" in attribs) && !("data-itsy-ignore" in attribs);
}

function elementOf(element: Element, rules: MarkupRules, depth: number): HtmlContent {
  const { attribs, children } = element;
  const given = OLD_NAMES.get(element.name) ?? element.name;
  const name = /^h[1-6]$/.test(given) && rules.headingLevel ? `h${rules.headingLevel}` : given;
  const isLiteral = name === "a" || name === "code" || name === "pre";
  const content = safeMarkup(children, isLiteral ? { ...rules, prose: (text) => text } : rules, depth + 1);
  const attributes = attributesOf(element);
  if (name === "br" || name === "hr") return html`<${name}>`;
  if (name === "pre") return html`<pre${attributes} dir="ltr" tabindex="0">${content}</pre>`;
  if (name === "img") {
    const source = rules.picture(attribs.src ?? "");
    return source === null ? attribs.alt : html`<img${attributes} src="${source}" alt="${attribs.alt}">`;
  }
  if (name === "a") {
    const link = attribs.href === undefined ? content : rules.link(attribs.href, content);
    return attribs.id || attribs.name ? html`<span${attributes}>${link}</span>` : link;
  }
  if (!BLOCKS.has(name) && !INLINES.has(name)) return content;
  // A browser finds no direction in what has one of its own, so a list would get none from its items.
  const direction = depth === 0 && html` dir="auto"`;
  return html`<${name}${attributes}${direction}${name === "table" && html` tabindex="0"`}>${content}</${name}>`;
}

function attributesOf({ name, attribs }: Element): Html {
  const id = attribs.id || (name === "a" && attribs.name);
  const numbers = NUMBERS.map((key) => /^\d{1,9}$/.test(attribs[key] ?? "") && html` ${key}="${attribs[key]}"`);
  // The policy allows no `style`, which is how Markdown aligns a column.
  const alignment = /^(?:text-align:)?(center|right)$/.exec(attribs.align ?? attribs.style ?? "")?.[1];
  const isOpen = name === "details" && "open" in attribs;
  return html`${id && html` id="${id}"`}${numbers}${alignment && html` class="${alignment}"`}${isOpen && html` open`}`;
}
