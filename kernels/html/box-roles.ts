// Classifies boxes by their tag, ARIA role, class and id.
import { HEADING } from "../../src/document/block-format";
import {
  ASIDE_HINT,
  BOILERPLATE_HINT,
  EXTRA_HINT,
  FURNITURE_HINT,
  HEADER_HINT,
  IS_CONTAINER,
  MENU_HINT,
} from "../../src/formats/html/constants";
import { List } from "../base/list";
import { memoised } from "../base/memo";
import { Element } from "./element";
import { Box, linkLength, MIN_PROSE_LENGTH, PageLayout, TextBlock } from "./layout";
import { Attr, Tag } from "./names";
import {
  hasSameWords,
  hintOf,
  isBoilerplateRole,
  isBrowserNotice,
  isNeverSectionName,
  isNoteName,
  isSectionClass,
} from "./rules";

export enum Role {
  Plain,
  Main,
  Article,
  /** Declared by a tag or an ARIA role. */
  Boilerplate,
  /** Guessed from a class or id, which may mislead. */
  LikelyBoilerplate,
  /** Boilerplate unless it stands among paragraphs, like a sidebar in a book. */
  Aside,
  /** Such as comments or teasers. It is boilerplate beside an article, but may be the content of other pages. */
  Extra,
}

/** How many blocks at the start of a box tell what it is. */
const TELLING_BLOCKS = 3;

/** Gives each box its role. Every aside is resolved to plain or likely boilerplate. */
export function assignRoles(layout: PageLayout, isStory: bool): void {
  const hasParagraphs = layout.noBoxes();
  for (let i = 0; i < layout.blocks.length; i++)
    if (layout.blocks[i].isProse) hasParagraphs.set(layout.blocks[i].box.parent, true);
  const prose = layout.prose;
  const linked = layout.sums(linkLength);
  const inContent = layout.noBoxes();
  for (let i = 1; i < layout.boxes.length; i++) {
    const box = layout.boxes[i];
    const parent = box.parent;
    const first = box.first;
    const startsWithHeading = first ? first.kind === HEADING : false;
    let role = roleOf(box, layout.blocks, inContent.has(parent));
    // A manual's section on comments or on sharing has such a class too, but a heading and paragraphs of its own.
    const isSection =
      !isStory &&
      (role === Role.LikelyBoilerplate || role === Role.Extra) &&
      startsWithHeading &&
      hasParagraphs.has(box) &&
      (inContent.has(parent) || hasParagraphs.has(parent)) &&
      prose.in(box) > 2 * linked.in(box) &&
      !isNeverSection(box.element);
    if (isSection) role = Role.Plain;
    else if (role === Role.Aside) {
      const standsInText =
        hasParagraphs.has(parent) &&
        parent.index > 0 &&
        parent.tag !== Tag.BODY &&
        prose.in(box) > 2 * linked.in(box) + MIN_PROSE_LENGTH;
      role = standsInText ? Role.Plain : Role.LikelyBoilerplate;
    }
    box.role = role;
    inContent.set(box, inContent.has(parent) || role === Role.Main || role === Role.Article || box.tag === Tag.SECTION);
  }
}

/** Whether the box is one that surrounds a story's text: a byline, a caption, a gallery or a disclaimer. */
export function isStoryFurniture(box: Box): bool {
  const tag = box.tag;
  if (tag === Tag.FIGCAPTION) return true;
  if (tag === Tag.ASIDE) return !isNote(box.element);
  if (tag === Tag.TR || tag === Tag.TD || tag === Tag.TH || tag === Tag.H1) return false;
  return box.element.judge(Attr.CLASS, hintOf) === FURNITURE_HINT;
}

/** `inContent` says that the box lies in a `main`, `article` or `section`, where a header belongs to the text. */
function roleOf(box: Box, blocks: List<TextBlock>, inContent: bool): Role {
  const tag = box.tag;
  const element = box.element;
  if (tag === Tag.MAIN || element.value(Attr.ROLE).is("main")) return Role.Main;
  if (tag === Tag.NAV || tag === Tag.DIALOG || tag === Tag.SEARCH || element.judge(Attr.ROLE, isBoilerplateRole))
    return Role.Boilerplate;
  if (tag === Tag.FOOTER || tag === Tag.HEADER)
    return !inContent ? Role.Boilerplate : tag === Tag.FOOTER ? Role.Extra : Role.Plain;
  if (tag === Tag.ASIDE) return isNote(element) ? Role.Plain : Role.Aside;
  // A fallback may only ask for another browser, and not stand in for content.
  if (tag === Tag.NOSCRIPT || tag === Tag.NOFRAMES)
    return startsWith(box, blocks, (block) => isBrowserNotice(block.text) !== 0) ? Role.LikelyBoilerplate : Role.Extra;
  if (tag === Tag.ARTICLE || isArticleBody(box)) return Role.Article;
  if (tag === Tag.BODY || tag === Tag.PRE || element.level > 0 || box.endBlock === box.firstBlock) return Role.Plain;

  const hints = element.judge(Attr.CLASS, hintOf) | hintOfId(box);
  const isNamedForLinks = (hints & MENU_HINT) !== 0 || ((hints & HEADER_HINT) !== 0 && !inContent);
  if (hints & BOILERPLATE_HINT || (isNamedForLinks && startsWith(box, blocks, (block) => block.isLinked)))
    return Role.LikelyBoilerplate;
  if (hints & ASIDE_HINT) return Role.Aside;
  return hints & EXTRA_HINT || tag === Tag.FORM ? Role.Extra : Role.Plain;
}

export function isArticleBody(box: Box): bool {
  return box.element.value(Attr.ITEMPROP).is("articleBody");
}

/** An id that may be derived from a heading gives no hint: a manual's section `#cookies` is not a cookie banner. */
function hintOfId(box: Box): i32 {
  const element = box.element;
  const first = box.first;
  if (!(element.traits & IS_CONTAINER)) return 0;
  const isLabelled = first !== null && first.isLabel;
  if (isLabelled && (box.tag !== Tag.DIV || element.judge(Attr.CLASS, isSectionClass))) return 0;
  const hint = element.judge(Attr.ID, hintOf);
  return hint !== 0 && first && isLabelled && hasSameWords(first.text, element.value(Attr.ID)) ? 0 : hint;
}

function isNote(aside: Element): bool {
  return (aside.judge(Attr.CLASS, isNoteName) || aside.judge(Attr.ROLE, isNoteName)) !== 0;
}

function isNeverSection(element: Element): bool {
  const byAttribute = element.judge(Attr.ID, isNeverSectionName) || element.judge(Attr.CLASS, isNeverSectionName);
  return byAttribute !== 0 || memoised(isNeverSectionName, element) !== 0;
}

/** Whether one of the box's first blocks passes the test. */
function startsWith(box: Box, blocks: List<TextBlock>, test: (block: TextBlock) => bool): bool {
  for (let i = box.firstBlock; i < min(box.endBlock, box.firstBlock + TELLING_BLOCKS); i++)
    if (test(blocks[i])) return true;
  return false;
}
