import type { Attributes } from "./attributes.ts";
import { type BoxRole, rolesOf } from "./box-roles.ts";
import {
  BlockPrefixSums,
  MIN_ARTICLE_PROSE,
  type PageLayout,
  proseLength,
  TEXT_TAGS,
  withAncestors,
  withDescendants,
} from "./layout.ts";

/** A box with this share of the page's prose is content, even if it is marked up as boilerplate. */
const CONTENT_SHARE = { "likely-boilerplate": 0.5, boilerplate: 0.9 };
/** Shares mean little on a page with less prose than this. */
const MIN_PROSE_FOR_SHARES = 200;
/** A `main` element with a smaller share of the prose is disregarded. */
const MAIN_SHARE = 0.1;
/** A page with less prose than this is a list of links or a table, and is kept whole. */
const MIN_PROSE_FOR_DENSITY = 150;
/** The core of a page is the innermost box with this share of its prose. */
const CORE_SHARE = 0.6;
const MIN_MENU_LINKS = 3;
/** A block with this much text outside links is a sentence. Menus have no sentences. */
const MIN_SENTENCE_LENGTH = 30;
/** The link density above which a box is dropped: as a menu anywhere, or as teasers beside an article's core. */
const MAX_LINK_DENSITY = { menu: 0.7, teasers: 0.2 };

/** For each box, whether it is part of the main content. Doubtful boxes are kept. */
export function selectContent(layout: PageLayout, isArticle: boolean, isStory = false): boolean[] {
  const { boxes, blocks } = layout;
  const chosen = boxes.map(({ attributes }) => attributes.isContent);
  if (chosen.includes(true)) return withDescendants(boxes, chosen);

  const roles = rolesOf(layout, isStory);
  let kept = outsideDeclaredBoilerplate(layout, roles);
  const prose = new BlockPrefixSums(blocks, (block) =>
    kept[block.box] ? proseLength(block) + block.linkLength / 10 : 0,
  );
  const mains = boxes.map((box, i) => roles[i] === "main" && prose.in(box) > MAIN_SHARE * prose.in(boxes[0]));
  if (mains.includes(true)) {
    // Some pages put their heading in a banner above the main content.
    const inMain = withDescendants(
      boxes,
      mains.map((isMain, i) => isMain || (boxes[i].tag === "h1" && blocks[boxes[i].firstBlock]?.linkLength === 0)),
    );
    kept = kept.map((isKept, i) => isKept && inMain[i]);
  }
  const boilerplate = boilerplateByDensity(layout, roles, kept, isArticle);
  return kept.map((isKept, i) => isKept && !boilerplate[i]);
}

function outsideDeclaredBoilerplate({ boxes, blocks }: PageLayout, roles: readonly BoxRole[]): boolean[] {
  const holdsMain = withAncestors(
    boxes,
    roles.map((role) => role === "main"),
  );
  const hasMain = holdsMain[0];
  const prose = new BlockPrefixSums(blocks, proseLength);
  const total = prose.in(boxes[0]);
  const ownHeading = withAncestors(
    boxes,
    boxes.map(({ tag, firstBlock }) => tag === "h1" && blocks[firstBlock]?.linkLength === 0),
  );
  const inMain = withDescendants(
    boxes,
    roles.map((role) => role === "main"),
  );
  const dropped = boxes.map((box, i) => {
    const role = roles[i];
    if ((role !== "boilerplate" && role !== "likely-boilerplate") || holdsMain[i]) return false;
    if (hasMain && !inMain[i]) return true;
    // An unclosed tag, or a name like "content-and-sidebar", can put the whole page inside boilerplate.
    const holdsMost = prose.in(box) >= total * CONTENT_SHARE[role];
    const isAll = box.firstBlock === 0 && box.endBlock === blocks.length && box.tag !== "noscript";
    return (
      !isAll && !(holdsMost && (ownHeading[i] || (total >= MIN_PROSE_FOR_SHARES && !isCookieNotice(box.attributes))))
    );
  });
  return withDescendants(boxes, dropped).map((isDropped) => !isDropped);
}

/** A cookie notice or dialog is never the content, even if it has more prose than the rest of the page. */
function isCookieNotice({ id = "", class: classes = "", role = "" }: Attributes): boolean {
  return /(?:cookie|consent|gdpr).*(?:banner|notice|bar|box|popup|modal|dialog|consent)|dialog/i.test(
    `${id} ${classes} ${role}`,
  );
}

/** Finds boilerplate that the markup does not declare, by text and link density. Only `kept` boxes are measured. */
function boilerplateByDensity(
  layout: PageLayout,
  roles: readonly BoxRole[],
  kept: readonly boolean[],
  isArticle: boolean,
): boolean[] {
  const { boxes, blocks } = layout;
  const isTitle = withAncestors(
    boxes,
    boxes.map(({ tag, firstBlock }, i) => tag === "h1" && kept[i] && blocks[firstBlock]?.linkLength === 0),
  );
  const holdsArticle = withAncestors(
    boxes,
    boxes.map(({ attributes }) => attributes.itemprop === "articleBody"),
  );
  const extra = withDescendants(
    boxes,
    roles.map((role, i) => isArticle && role === "extra" && !isTitle[i] && !holdsArticle[i]),
  );
  const ownProse = new BlockPrefixSums(blocks, (block) =>
    kept[block.box] && !extra[block.box] ? proseLength(block) : 0,
  );
  const isLongArticle = isArticle && ownProse.in(boxes[0]) >= MIN_ARTICLE_PROSE;
  const isMeasured = (box: number): boolean => kept[box] && !(isLongArticle && extra[box]);
  const prose = isLongArticle
    ? ownProse
    : new BlockPrefixSums(blocks, (block) => (kept[block.box] ? proseLength(block) : 0));
  const total = prose.in(boxes[0]);
  if (total < MIN_PROSE_FOR_DENSITY) return boxes.map(() => false);

  const length = new BlockPrefixSums(blocks, (block) => (isMeasured(block.box) ? block.text.length : 0));
  const linked = new BlockPrefixSums(blocks, (block) => (isMeasured(block.box) ? block.linkLength : 0));
  const sentences = new BlockPrefixSums(blocks, ({ text, linkLength }) =>
    Number(text.length - linkLength >= MIN_SENTENCE_LENGTH),
  );
  const linkCounts = countLinks(layout);
  const holdsCore = boxes.map((box) => prose.in(box) >= CORE_SHARE * total);
  const isMarkedContent = withDescendants(
    boxes,
    roles.map((role, i) => holdsCore[i] && (role === "main" || role === "article")),
  );
  const inText = withDescendants(
    boxes,
    boxes.map(({ tag }, i) => !holdsCore[i] && (TEXT_TAGS.test(tag) || (tag === "section" && !isLongArticle))),
  );
  const core = holdsCore.lastIndexOf(true);

  const dropped = boxes.map((box, i) => {
    if (holdsCore[i] || isTitle[i]) return false;
    if (isLongArticle && extra[i]) return true;
    const linkDensity = linked.in(box) / Math.max(1, length.in(box));
    const isBesideCore = holdsCore[box.parent] && box.parent !== core;
    if (
      isLongArticle &&
      isBesideCore &&
      !TEXT_TAGS.test(box.tag) &&
      linkDensity > MAX_LINK_DENSITY.teasers &&
      linkCounts[i] > 1
    )
      return true;
    const isMenu =
      linkDensity > MAX_LINK_DENSITY.menu &&
      linkCounts[i] >= MIN_MENU_LINKS &&
      (isLongArticle || sentences.in(box) === 0);
    // A list of links inside the text is a table of contents or a "see also", and is kept. Beside the core it is a menu
    // even in a table cell, because old sites use tables for layout.
    return isMenu && (isLongArticle ? !inText[i] || isBesideCore : !isMarkedContent[i] && (!inText[i] || isBesideCore));
  });
  return withDescendants(boxes, dropped);
}

function countLinks({ boxes, links }: PageLayout): number[] {
  const counts = boxes.map(() => 0);
  for (const { box } of links) counts[box]++;
  for (let i = boxes.length - 1; i > 0; i--) counts[boxes[i].parent] += counts[i];
  return counts;
}
