// What lies around a page's text and that no markup gave away: told by where the prose is, and where the links are.
import { around, BlockSums, proseLength, within } from "./box-measures.ts";
import type { BoxRole } from "./box-roles.ts";
import type { PageLayout } from "./layout.ts";

/** A page with less prose than this is a list of links or a table, all of which is its content. */
const MIN_PAGE_PROSE = 150;
/** An article's comments and teasers go only if it has this much prose without them. */
const MIN_ARTICLE_PROSE = 400;
/** The core of a page is the innermost box with this share of its prose. */
const CORE_SHARE = 0.6;
const MIN_MENU_LINKS = 3;
/** A box with this much text outside the links of one block explains its links, which a menu does not. */
const MIN_SENTENCE_LENGTH = 30;
/** The share of a box's text in links above which it goes: anywhere, and beside the core of an article. */
const LINK_SHARE = { menu: 0.7, teasers: 0.2 };
/** These are the stuff of a text, where a `div` may be anything. */
const TEXT_TAGS = /^(?:p|h[1-6]|pre|table|[uod]l|li|d[td]|t[rdh]|tbody|thead|figure|blockquote|details|summary)$/;

/** Whether each box is to go. Only those that are `kept` so far count. */
export function surroundingsOf(
  layout: PageLayout,
  roles: readonly BoxRole[],
  kept: readonly boolean[],
  isArticle: boolean,
): boolean[] {
  const { boxes, blocks } = layout;
  const isTitle = around(
    boxes,
    boxes.map(({ tag, firstBlock }, i) => tag === "h1" && kept[i] && blocks[firstBlock]?.linkLength === 0),
  );
  const holdsArticle = around(
    boxes,
    boxes.map(({ attributes }) => attributes.itemprop === "articleBody"),
  );
  const extra = within(
    boxes,
    roles.map((role, i) => isArticle && role === "extra" && !isTitle[i] && !holdsArticle[i]),
  );
  const ownProse = new BlockSums(blocks, (block) => (kept[block.box] && !extra[block.box] ? proseLength(block) : 0));
  const isStory = isArticle && ownProse.in(boxes[0]) >= MIN_ARTICLE_PROSE;
  const counts = (box: number): boolean => kept[box] && !(isStory && extra[box]);
  const prose = isStory ? ownProse : new BlockSums(blocks, (block) => (kept[block.box] ? proseLength(block) : 0));
  const total = prose.in(boxes[0]);
  if (total < MIN_PAGE_PROSE) return boxes.map(() => false);

  const length = new BlockSums(blocks, (block) => (counts(block.box) ? block.text.length : 0));
  const linked = new BlockSums(blocks, (block) => (counts(block.box) ? block.linkLength : 0));
  const sentences = new BlockSums(blocks, ({ text, linkLength }) =>
    Number(text.length - linkLength >= MIN_SENTENCE_LENGTH),
  );
  const linkCounts = countLinks(layout);
  const holdsCore = boxes.map((box) => prose.in(box) >= CORE_SHARE * total);
  const isMarkedContent = within(
    boxes,
    roles.map((role, i) => holdsCore[i] && (role === "main" || role === "article")),
  );
  const inText = within(
    boxes,
    boxes.map(({ tag }, i) => !holdsCore[i] && (TEXT_TAGS.test(tag) || (tag === "section" && !isStory))),
  );
  const core = holdsCore.lastIndexOf(true);

  const dropped = boxes.map((box, i) => {
    if (holdsCore[i] || isTitle[i]) return false;
    if (isStory && extra[i]) return true;
    const linkShare = linked.in(box) / Math.max(1, length.in(box));
    const isBesideCore = holdsCore[box.parent] && box.parent !== core;
    if (isStory && isBesideCore && !TEXT_TAGS.test(box.tag) && linkShare > LINK_SHARE.teasers && linkCounts[i] > 1)
      return true;
    const isMenu =
      linkShare > LINK_SHARE.menu && linkCounts[i] >= MIN_MENU_LINKS && (isStory || sentences.in(box) === 0);
    // In a manual's own text a list of links is a table of contents or a "see also". Old sites lay menus out as cells.
    return isMenu && (isStory ? !inText[i] || isBesideCore : !isMarkedContent[i] && (!inText[i] || isBesideCore));
  });
  return within(boxes, dropped);
}

function countLinks({ boxes, links }: PageLayout): number[] {
  const counts = boxes.map(() => 0);
  for (const { box } of links) counts[box]++;
  for (let i = boxes.length - 1; i > 0; i--) counts[boxes[i].parent] += counts[i];
  return counts;
}
