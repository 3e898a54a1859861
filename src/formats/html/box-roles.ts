// Classifies boxes by their tag, ARIA role, class and id.
import { lruCache } from "../../base/cache.ts";
import {
  BlockPrefixSums,
  type Box,
  isProse,
  MIN_PROSE_LENGTH,
  type PageLayout,
  proseLength,
  type TextBlock,
} from "./layout.ts";

/**
 * `boilerplate` is declared by a tag or an ARIA role. `likely-boilerplate` is guessed from a class or id, which may
 * mislead. An `aside` is boilerplate unless it stands among paragraphs, like a sidebar in a book. An `extra`, such as
 * comments or teasers, is boilerplate beside an article but may be the content of other pages.
 */
export type BoxRole = "main" | "article" | "boilerplate" | "likely-boilerplate" | "aside" | "extra" | "plain";

type Hint = "boilerplate" | "aside" | "menu" | "header" | "extra" | "furniture" | "none";

const BOILERPLATE_ROLES =
  /\b(?:navigation|banner|contentinfo|complementary|search|menu|menubar|toolbar|(?:alert)?dialog)\b/;
const anyWord = (list: string): RegExp => new RegExp(`(?:^| )(?:${list.trim().split(/\s+/).join("|")})(?: |$)`);
const BOILERPLATE_NAME = anyWord(`
  nav navbar navigation nav(?:header|footer|box|list|links?) (?:top|sub|side|main|site)nav (?:main|sub|mega)menu menubar
  breadcrumbs? sphinxsidebar footer masthead topbar toolbar pagination pager skip skiplinks? toc
  cookies? consent gdpr newsletter popup ads? adverts? advertisement adsbygoogle share sharing sharedaddy social`);
const EXTRA_NAME = anyWord(`
  comments? commentlist disqus respond related relatedposts recommended recommendations popular trending promo promos
  sponsor sponsored subscribe subscription signup bio widget outbrain taboola teaser rail modal copyright`);
const FURNITURE_NAME = anyWord(`
  byline author dateline timestamp date meta metadata tags disclaimer disclosure affiliate attribution cta ticker
  prev previous next readmore read.more caption credits? gallery slideshow carousel video player print`);
const HINTS: readonly [Hint, RegExp][] = [
  ["boilerplate", BOILERPLATE_NAME],
  ["aside", anyWord("sidebar")],
  // A restaurant has a menu too, and a story a header, so these two count only on a box that starts with links.
  ["menu", anyWord("menu")],
  ["header", /^(?:(?:site|page|global|top|main) )?(?:header|hd|banner)$/],
  ["extra", EXTRA_NAME],
  ["furniture", FURNITURE_NAME],
];
/** Class names that describe an element's state or topic, such as `has-sidebar` and `tag-social`, and not its role. */
const MODIFIER = /^(?:has|no|with|without|is|tag|category|topic|language|highlight|lang)[-_]|:|social.*embed/;
const ASIDE_IN_TEXT = /note|tip|warning|caution|important|admonition|callout|alert|topic|info/i;
const NEVER_A_SECTION = /noscript|footer|banner|notice|consent|popup|modal|newsletter|subscribe|promo|advert|sponsor/i;
const CONTAINER_TAGS = /^(?:div|ul|ol|table|td|header|footer|form|section|.*-.*)$/;

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")
    .trim();
}

// A site uses the same few class lists on all its pages.
const hints = lruCache<string, Hint>(5000);

function hintOf(names: string): Hint {
  let hint = hints.get(names);
  if (hint === undefined) {
    const all = names
      .split(/\s+/, 50)
      .filter((name) => !MODIFIER.test(name))
      .map(wordsOf);
    hint = HINTS.find(([, pattern]) => all.some((words) => pattern.test(words)))?.[0] ?? "none";
    // Copied, as a slice would keep its whole page in memory.
    if (names.length < 500) hints.set(structuredClone(names), hint);
  }
  return hint;
}

/** Whether the box is one that surrounds a story's text: a byline, a caption, a gallery or a disclaimer. */
export function isStoryFurniture({ tag, attributes }: Box): boolean {
  if (tag === "figcaption") return true;
  if (tag === "aside") return !ASIDE_IN_TEXT.test(`${attributes.class} ${attributes.role}`);
  return attributes.class !== undefined && !/^(?:t[rdh]|h1)$/.test(tag) && hintOf(attributes.class) === "furniture";
}

/** False for an id that may be derived from a heading: a manual's section `#cookies` is not a cookie banner. */
function idMayNameRole({ tag, attributes: { id, class: classes = "" } }: Box, first: TextBlock | undefined): boolean {
  if (!id || !CONTAINER_TAGS.test(tag)) return false;
  const isLabel = first?.kind === "heading" || first?.kind === "definition";
  return (
    !isLabel ||
    (tag === "div" && !/sect|chapter|entry/.test(classes) && wordsOf(first.text.slice(0, 200)) !== wordsOf(id))
  );
}

/** `inContent` says that the box lies in a `main`, `article` or `section`, where a header belongs to the text. */
function roleOf(box: Box, blocks: readonly TextBlock[], inContent: boolean): BoxRole {
  const { tag, attributes } = box;
  if (tag === "main" || attributes.role === "main") return "main";
  if (tag === "nav" || tag === "dialog" || tag === "search" || BOILERPLATE_ROLES.test(attributes.role ?? ""))
    return "boilerplate";
  if (tag === "footer" || tag === "header") return !inContent ? "boilerplate" : tag === "footer" ? "extra" : "plain";
  if (tag === "aside") return ASIDE_IN_TEXT.test(`${attributes.class} ${attributes.role}`) ? "plain" : "aside";
  if (tag === "noscript" || tag === "noframes") return isBrowserNotice(box, blocks) ? "likely-boilerplate" : "extra";
  if (tag === "article" || attributes.itemprop === "articleBody") return "article";
  if (tag === "body" || tag === "pre" || /^h\d$/.test(tag) || box.endBlock === box.firstBlock) return "plain";

  const found = [
    attributes.class && hintOf(attributes.class),
    idMayNameRole(box, blocks[box.firstBlock]) && hintOf(attributes.id ?? ""),
  ];
  const isNamedForLinks = found.includes("menu") || (found.includes("header") && !inContent);
  if (found.includes("boilerplate") || (isNamedForLinks && startsWithLinks(box, blocks))) return "likely-boilerplate";
  if (found.includes("aside")) return "aside";
  return found.includes("extra") || tag === "form" ? "extra" : "plain";
}

/** Whether a fallback only asks for another browser, and does not stand in for content. */
function isBrowserNotice({ firstBlock, endBlock }: Box, blocks: readonly TextBlock[]): boolean {
  return blocks
    .slice(firstBlock, Math.min(endBlock, firstBlock + 3))
    .some(({ text }) => /script|\bjs\b|browser|frames/i.test(text));
}

function startsWithLinks({ firstBlock, endBlock }: Box, blocks: readonly TextBlock[]): boolean {
  return blocks
    .slice(firstBlock, Math.min(endBlock, firstBlock + 3))
    .some(({ text, linkLength }) => linkLength * 2 > text.length);
}

/** The role of each box. Every `aside` is resolved to `plain` or `likely-boilerplate`. */
export function rolesOf({ boxes, blocks }: PageLayout, isStory: boolean): BoxRole[] {
  const hasParagraphs = new Set(blocks.filter(isProse).map(({ box }) => boxes[box].parent));
  const prose = new BlockPrefixSums(blocks, proseLength);
  const linked = new BlockPrefixSums(blocks, ({ linkLength }) => linkLength);
  const roles: BoxRole[] = ["plain"];
  const inContent = [false];
  for (let i = 1; i < boxes.length; i++) {
    const box = boxes[i];
    roles[i] = roleOf(box, blocks, inContent[box.parent]);
    // A manual's section on comments or on sharing has such a class too, but a heading and paragraphs of its own.
    const isSection =
      !isStory &&
      (roles[i] === "likely-boilerplate" || roles[i] === "extra") &&
      blocks[box.firstBlock]?.kind === "heading" &&
      hasParagraphs.has(i) &&
      (inContent[box.parent] || hasParagraphs.has(box.parent)) &&
      prose.in(box) > 2 * linked.in(box) &&
      !NEVER_A_SECTION.test(`${box.tag} ${box.attributes.id} ${box.attributes.class}`);
    if (isSection) roles[i] = "plain";
    else if (roles[i] === "aside") {
      const standsInText =
        hasParagraphs.has(box.parent) &&
        box.parent > 0 &&
        boxes[box.parent].tag !== "body" &&
        prose.in(box) > 2 * linked.in(box) + MIN_PROSE_LENGTH;
      roles[i] = standsInText ? "plain" : "likely-boilerplate";
    }
    inContent[i] = inContent[box.parent] || roles[i] === "main" || roles[i] === "article" || box.tag === "section";
  }
  return roles;
}
