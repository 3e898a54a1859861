import { HOLDS_TEXT } from "../../src/formats/html/constants";
import { List, zeros } from "../base/list";
import { assignRoles, isArticleBody, Role } from "./box-roles";
import { BlockPrefixSums, Box, BoxSet, linkLength, PageLayout, proseLength, textLength } from "./layout";
import { Tag } from "./names";
import { isCookieNotice } from "./rules";

/** A box with this share of the page's prose is content, even if it is marked up as boilerplate. */
const CONTENT_SHARE_IF_GUESSED = 0.5;
const CONTENT_SHARE_IF_DECLARED = 0.9;
/** Shares mean little on a page with less prose than this. */
const MIN_PROSE_FOR_SHARES = 200;
/** A `main` element with a smaller share of the prose is disregarded. */
const MAIN_SHARE = 0.1;
/** A page with less prose than this is a list of links or a table, and is kept whole. */
const MIN_PROSE_FOR_DENSITY = 150;
/** Comments and teasers are dropped only from an article that has this much prose without them. */
const MIN_ARTICLE_PROSE = 400;
/** The core of a page is the innermost box with this share of its prose. */
const CORE_SHARE = 0.6;
const MIN_MENU_LINKS = 3;
/** A block with this much text outside links is a sentence. Menus have no sentences. */
const MIN_SENTENCE_LENGTH = 30;
/** The link density above which a box is dropped: as a menu anywhere, or as teasers beside an article's core. */
const MAX_MENU_DENSITY = 0.7;
const MAX_TEASER_DENSITY = 0.2;

/** The boxes that are part of the main content. Doubtful boxes are kept. */
export function selectContent(layout: PageLayout, isArticle: bool, isStory: bool): BoxSet {
  const chosen = layout.boxesWhere((box) => box.element.isContent);
  if (!chosen.isEmpty) return chosen.withDescendants();
  assignRoles(layout, isStory);
  const kept = insideMain(layout, layout.allBoxes().without(declaredBoilerplate(layout)));
  return kept.without(new DensityAnalysis(layout, kept, isArticle).boilerplate());
}

function isMain(box: Box): bool {
  return box.role === Role.Main;
}

function declaredBoilerplate(layout: PageLayout): BoxSet {
  const holdsMain = layout.noBoxes();
  const inMain = layout.noBoxes();
  const holdsTitle = layout.noBoxes();
  for (let i = 0; i < layout.boxes.length; i++) {
    const box = layout.boxes[i];
    inMain.set(box, isMain(box) || inMain.has(box.parent));
    if (isMain(box)) holdsMain.addWithAncestors(box);
    if (box.isOwnTitle) holdsTitle.addWithAncestors(box);
  }
  const prose = layout.prose;
  const total = prose.in(layout.page);
  const dropped = layout.noBoxes();
  for (let i = 0; i < layout.boxes.length; i++) {
    const box = layout.boxes[i];
    if ((box.role !== Role.Boilerplate && box.role !== Role.LikelyBoilerplate) || holdsMain.has(box)) continue;
    // An unclosed tag, or a name like "content-and-sidebar", can put the whole page inside boilerplate.
    const share = box.role === Role.Boilerplate ? CONTENT_SHARE_IF_DECLARED : CONTENT_SHARE_IF_GUESSED;
    const isAll = box.firstBlock === 0 && box.endBlock === layout.blocks.length && box.tag !== Tag.NOSCRIPT;
    const isContent =
      prose.in(box) >= total * share &&
      (holdsTitle.has(box) || (total >= MIN_PROSE_FOR_SHARES && !isCookieNotice(box.element)));
    dropped.set(box, (holdsMain.has(layout.page) && !inMain.has(box)) || !(isAll || isContent));
  }
  return dropped.withDescendants();
}

/** Narrows `kept` to the page's `main` elements, if it has any that hold enough. */
function insideMain(layout: PageLayout, kept: BoxSet): BoxSet {
  const prose = layout.sums((block) => proseLength(block) + f64(block.linkLength) / 10, kept);
  const mains = layout.noBoxes();
  let hasMain = false;
  for (let i = 0; i < layout.boxes.length; i++) {
    const box = layout.boxes[i];
    const holdsEnough = isMain(box) && prose.in(box) > MAIN_SHARE * prose.in(layout.page);
    if (holdsEnough) hasMain = true;
    // Some pages put their heading in a banner above the main content.
    mains.set(box, holdsEnough || box.isOwnTitle);
  }
  return hasMain ? kept.within(mains.withDescendants()) : kept;
}

/** Finds boilerplate that the markup does not declare, by text and link density. Only kept boxes are measured. */
@unmanaged
class DensityAnalysis {
  private readonly holdsTitle: BoxSet;
  /** The comments and teasers of an article. */
  private readonly extras: BoxSet;
  private readonly isLongArticle: bool;
  private readonly measured: BoxSet;

  constructor(
    private readonly layout: PageLayout,
    kept: BoxSet,
    isArticle: bool,
  ) {
    const holdsTitle = layout
      .boxesWhere((box) => box.isOwnTitle)
      .within(kept)
      .withAncestors();
    const extras = isArticle ? extrasOf(layout, holdsTitle) : layout.noBoxes();
    const own = kept.without(extras);
    const isLongArticle = isArticle && layout.sums(proseLength, own).in(layout.page) >= MIN_ARTICLE_PROSE;
    this.holdsTitle = holdsTitle;
    this.extras = extras;
    this.isLongArticle = isLongArticle;
    this.measured = isLongArticle ? own : kept;
  }

  boilerplate(): BoxSet {
    const layout = this.layout;
    const dropped = layout.noBoxes();
    const prose = layout.sums(proseLength, this.measured);
    if (prose.in(layout.page) < MIN_PROSE_FOR_DENSITY) return dropped;
    const length = layout.sums(textLength, this.measured);
    const linked = layout.sums(linkLength, this.measured);
    const sentences = layout.sums((block) => f64(block.text.length - block.linkLength >= MIN_SENTENCE_LENGTH));
    const linkCounts = countLinks(layout);
    const core = new Core(layout, prose, this.isLongArticle);
    for (let i = 0; i < layout.boxes.length; i++) {
      const box = layout.boxes[i];
      if (core.holders.has(box) || this.holdsTitle.has(box)) continue;
      const density = linked.in(box) / max<f64>(1, length.in(box));
      const isMenu = density > MAX_MENU_DENSITY && linkCounts[i] >= MIN_MENU_LINKS && core.mayBeMenu(box);
      if (this.isLongArticle) {
        const mayBeTeasers = core.isBeside(box) && !(box.element.traits & HOLDS_TEXT) && linkCounts[i] > 1;
        dropped.set(box, this.extras.has(box) || isMenu || (mayBeTeasers && density > MAX_TEASER_DENSITY));
      } else dropped.set(box, isMenu && sentences.in(box) === 0 && !core.markedContent.has(box));
    }
    return dropped.withDescendants();
  }
}

function extrasOf(layout: PageLayout, holdsTitle: BoxSet): BoxSet {
  const holdsBody = layout.boxesWhere(isArticleBody).withAncestors();
  const extras = layout.noBoxes();
  for (let i = 0; i < layout.boxes.length; i++) {
    const box = layout.boxes[i];
    extras.set(box, box.role === Role.Extra && !holdsTitle.has(box) && !holdsBody.has(box));
  }
  return extras.withDescendants();
}

/** Where a page's boxes lie in relation to the one that holds most of its prose. */
@unmanaged
class Core {
  readonly holders: BoxSet;
  /** The boxes inside a `main` or `article` that holds the core. */
  readonly markedContent: BoxSet;
  private readonly inText: BoxSet;
  private innermost: Box;

  constructor(layout: PageLayout, prose: BlockPrefixSums, isLongArticle: bool) {
    this.holders = layout.noBoxes();
    this.markedContent = layout.noBoxes();
    this.inText = layout.noBoxes();
    this.innermost = layout.page;
    for (let i = 0; i < layout.boxes.length; i++) {
      const box = layout.boxes[i];
      const holds = prose.in(box) >= CORE_SHARE * prose.in(layout.page);
      const isText = (box.element.traits & HOLDS_TEXT) !== 0 || (box.tag === Tag.SECTION && !isLongArticle);
      if (holds) this.innermost = box;
      this.holders.set(box, holds);
      this.markedContent.set(box, holds && (box.role === Role.Main || box.role === Role.Article));
      this.inText.set(box, !holds && isText);
    }
    this.markedContent.withDescendants();
    this.inText.withDescendants();
  }

  isBeside(box: Box): bool {
    return this.holders.has(box.parent) && box.parent !== this.innermost;
  }

  /**
   * A list of links inside the text is a table of contents or a "see also". Beside the core it is a menu even in a
   * table cell, because old sites use tables for layout.
   */
  mayBeMenu(box: Box): bool {
    return !this.inText.has(box) || this.isBeside(box);
  }
}

function countLinks(layout: PageLayout): List<i32> {
  const counts = zeros<i32>(layout.boxes.length);
  for (let i = 0; i < layout.links.length; i++) counts[layout.links[i].box.index] += 1;
  for (let i = layout.boxes.length - 1; i > 0; i--) counts[layout.boxes[i].parent.index] += counts[i];
  return counts;
}
