// What the class or id of a box hints at.
import { ASIDE_HINT, BOILERPLATE_HINT, EXTRA_HINT, FURNITURE_HINT, HEADER_HINT, MENU_HINT } from "./constants.ts";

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
const HINTS: readonly [hint: number, RegExp][] = [
  [BOILERPLATE_HINT, BOILERPLATE_NAME],
  [ASIDE_HINT, anyWord("sidebar")],
  // A restaurant has a menu too, and a story a header, so these two count only on a box that starts with links.
  [MENU_HINT, anyWord("menu")],
  [HEADER_HINT, /^(?:(?:site|page|global|top|main) )?(?:header|hd|banner)$/],
  [EXTRA_HINT, EXTRA_NAME],
  [FURNITURE_HINT, FURNITURE_NAME],
];
/** Class names that describe an element's state or topic, such as `has-sidebar` and `tag-social`, and not its role. */
const MODIFIER = /^(?:has|no|with|without|is|tag|category|topic|language|highlight|lang)[-_]|:|social.*embed/;

export function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")
    .trim();
}

export function hintOf(names: string): number {
  const all = names
    .split(/\s+/, 50)
    .filter((name) => !MODIFIER.test(name))
    .map(wordsOf);
  return HINTS.find(([, pattern]) => all.some((words) => pattern.test(words)))?.[0] ?? 0;
}

/** A cookie notice or dialog is never the content, even if it has more prose than the rest of the page. */
export function isCookieNotice({
  id = "",
  class: classes = "",
  role = "",
}: Record<string, string | undefined>): boolean {
  return /(?:cookie|consent|gdpr).*(?:banner|notice|bar|box|popup|modal|dialog|consent)|dialog/i.test(
    `${id} ${classes} ${role}`,
  );
}
