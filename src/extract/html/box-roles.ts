// What an element's own markup says that it is for.
import type { Box, TextBlock } from "./layout.ts";

/**
 * `furniture` is never content. `likely-furniture` is told by a name, which may mislead. An `extra` is a part of an
 * article's page that is not the article, and may well be the content of another kind of page.
 */
export type BoxRole = "main" | "article" | "furniture" | "likely-furniture" | "extra" | "plain";

const FURNITURE_ROLES =
  /\b(?:navigation|banner|contentinfo|complementary|search|menu|menubar|toolbar|(?:alert)?dialog)\b/;
const anyWord = (list: string): RegExp => new RegExp(`(?:^| )(?:${list.trim().split(/\s+/).join("|")})(?: |$)`);
const FURNITURE_NAME = anyWord(`
  nav navbar navigation nav(?:header|footer|box|list|links?) (?:top|sub|side|main|site)nav (?:main|sub|mega)?menu menubar
  breadcrumbs? (?:sphinx)?sidebar footer masthead topbar toolbar pagination pager skip skiplinks? toc
  cookies? consent gdpr newsletter popup modal ads? adverts? advertisement adsbygoogle share sharing social`);
const EXTRA_NAME = anyWord(`
  comments? commentlist disqus respond related relatedposts recommended recommendations popular trending promo promos
  sponsor sponsored subscribe subscription signup tags byline author bio meta caption credit widget outbrain taboola
  teaser more rail copyright`);
const PAGE_HEADER_NAME = /^(?:(?:site|page|global|top|main) )?(?:header|hd|banner)$/;
/** Class names that tell of an element's state or subject, such as `has-sidebar` and `tag-social`. */
const MODIFIER = /^(?:has|no|with|without|is|tag|category|topic|language|highlight|lang)[-_]|:/;
const ASIDE_IN_TEXT = /note|tip|warning|caution|important|admonition|callout|alert|topic|info|starlight/i;

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")
    .trim();
}

/** The names that a box goes by. An id that is made from a heading or a term tells of its subject, not of its use. */
function namesOf({ tag, attributes }: Box, first: TextBlock | undefined): string[] {
  const names = (attributes.class ?? "").split(/\s+/).filter((name) => name !== "" && !MODIFIER.test(name));
  const { id } = attributes;
  const isLabel = first !== undefined && (first.kind === "heading" || first.kind === "definition");
  const namesSubject =
    isLabel &&
    (tag !== "div" || /sect|chapter|entry/.test(attributes.class ?? "") || wordsOf(first.text) === wordsOf(id ?? ""));
  if (id && !namesSubject && tag !== "tr" && tag !== "p" && tag !== "li") names.push(id);
  return names.map(wordsOf);
}

/** `inContent` says that the box lies in a `main`, `article` or `section`, where a header belongs to the text. */
export function roleOf(box: Box, first: TextBlock | undefined, inContent: boolean): BoxRole {
  const { tag, attributes } = box;
  if (tag === "main" || attributes.role === "main") return "main";
  if (tag === "nav" || tag === "dialog" || tag === "search" || FURNITURE_ROLES.test(attributes.role ?? ""))
    return "furniture";
  if (tag === "footer" || tag === "header") return !inContent ? "furniture" : tag === "footer" ? "extra" : "plain";
  if (tag === "aside")
    return ASIDE_IN_TEXT.test(`${attributes.class} ${attributes.role}`) ? "plain" : "likely-furniture";
  if (tag === "noscript" || tag === "noframes") return "likely-furniture";
  if (attributes.class === undefined && attributes.id === undefined) return plainRoleOf(box);
  if (tag === "body" || tag === "pre" || /^h\d$/.test(tag)) return "plain";
  const names = namesOf(box, first);
  if (
    names.some((name) => FURNITURE_NAME.test(name) || (!inContent && PAGE_HEADER_NAME.test(name) && first?.linkLength))
  ) {
    return "likely-furniture";
  }
  return tag !== "article" && names.some((name) => EXTRA_NAME.test(name)) ? "extra" : plainRoleOf(box);
}

function plainRoleOf({ tag, attributes }: Box): BoxRole {
  if (tag === "article" || attributes.itemprop === "articleBody") return "article";
  return tag === "figcaption" || tag === "form" ? "extra" : "plain";
}
