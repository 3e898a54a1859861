// What an element's own markup says that it is for.
import { lruCache } from "../../base/cache.ts";
import { BlockSums, isProse, MIN_PROSE_LENGTH, proseLength } from "./box-measures.ts";
import type { Box, PageLayout, TextBlock } from "./layout.ts";

/**
 * `furniture` is never content. `likely-furniture` is told by a name, which may mislead. An `aside` is furniture,
 * unless it stands among paragraphs as a book's sidebar does. An `extra` is a part of an article's page that is not the
 * article, and may well be the content of another kind of page.
 */
export type BoxRole = "main" | "article" | "furniture" | "likely-furniture" | "aside" | "extra" | "plain";

type Hint = "furniture" | "aside" | "menu" | "header" | "extra" | "none";

const FURNITURE_ROLES =
  /\b(?:navigation|banner|contentinfo|complementary|search|menu|menubar|toolbar|(?:alert)?dialog)\b/;
const anyWord = (list: string): RegExp => new RegExp(`(?:^| )(?:${list.trim().split(/\s+/).join("|")})(?: |$)`);
const FURNITURE_NAME = anyWord(`
  nav navbar navigation nav(?:header|footer|box|list|links?) (?:top|sub|side|main|site)nav (?:main|sub|mega)menu menubar
  breadcrumbs? sphinxsidebar footer masthead topbar toolbar pagination pager skip skiplinks? toc
  cookies? consent gdpr newsletter popup ads? adverts? advertisement adsbygoogle share sharing sharedaddy social`);
const EXTRA_NAME = anyWord(`
  comments? commentlist disqus respond related relatedposts recommended recommendations popular trending promo promos
  sponsor sponsored subscribe subscription signup bio widget outbrain taboola teaser rail modal copyright`);
const HINTS: readonly [Hint, RegExp][] = [
  ["furniture", FURNITURE_NAME],
  ["aside", anyWord("sidebar")],
  // A restaurant has a menu too, and a story a header, so these two count only on a box that starts with links.
  ["menu", anyWord("menu")],
  ["header", /^(?:(?:site|page|global|top|main) )?(?:header|hd|banner)$/],
  ["extra", EXTRA_NAME],
];
/** Class names that tell of an element's state or subject, such as `has-sidebar` and `tag-social`. */
const MODIFIER = /^(?:has|no|with|without|is|tag|category|topic|language|highlight|lang)[-_]|:/;
const ASIDE_IN_TEXT = /note|tip|warning|caution|important|admonition|callout|alert|topic|info/i;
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

/** An id that is made from a heading tells of the subject, and not of the use: a manual may have a section on cookies. */
function idTellsUse({ tag, attributes: { id, class: classes = "" } }: Box, first: TextBlock | undefined): boolean {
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
  if (tag === "nav" || tag === "dialog" || tag === "search" || FURNITURE_ROLES.test(attributes.role ?? ""))
    return "furniture";
  if (tag === "footer" || tag === "header") return !inContent ? "furniture" : tag === "footer" ? "extra" : "plain";
  if (tag === "aside") return ASIDE_IN_TEXT.test(`${attributes.class} ${attributes.role}`) ? "plain" : "aside";
  if (tag === "noscript" || tag === "noframes") return "likely-furniture";
  if (tag === "article" || attributes.itemprop === "articleBody") return "article";
  if (tag === "body" || tag === "pre" || /^h\d$/.test(tag) || box.endBlock === box.firstBlock) return "plain";

  const found = [
    attributes.class && hintOf(attributes.class),
    idTellsUse(box, blocks[box.firstBlock]) && hintOf(attributes.id ?? ""),
  ];
  const isNamedForLinks = found.includes("menu") || (found.includes("header") && !inContent);
  if (found.includes("furniture") || (isNamedForLinks && startsWithLinks(box, blocks))) return "likely-furniture";
  if (found.includes("aside")) return "aside";
  return found.includes("extra") || tag === "form" ? "extra" : "plain";
}

function startsWithLinks({ firstBlock, endBlock }: Box, blocks: readonly TextBlock[]): boolean {
  return blocks
    .slice(firstBlock, Math.min(endBlock, firstBlock + 3))
    .some(({ text, linkLength }) => linkLength * 2 > text.length);
}

/** An `aside` comes out as `plain` or `likely-furniture`. */
export function rolesOf({ boxes, blocks }: PageLayout): BoxRole[] {
  const hasParagraphs = new Set(blocks.filter(isProse).map(({ box }) => boxes[box].parent));
  const prose = new BlockSums(blocks, proseLength);
  const linked = new BlockSums(blocks, ({ linkLength }) => linkLength);
  const roles: BoxRole[] = ["plain"];
  const inContent = [false];
  for (let i = 1; i < boxes.length; i++) {
    const box = boxes[i];
    roles[i] = roleOf(box, blocks, inContent[box.parent]);
    if (roles[i] === "aside") {
      const standsInText =
        hasParagraphs.has(box.parent) &&
        box.parent > 0 &&
        boxes[box.parent].tag !== "body" &&
        prose.in(box) > 2 * linked.in(box) + MIN_PROSE_LENGTH;
      roles[i] = standsInText ? "plain" : "likely-furniture";
    }
    inContent[i] = inContent[box.parent] || roles[i] === "main" || roles[i] === "article" || box.tag === "section";
  }
  return roles;
}
