// Narrows the main content of a news story or a blog post to its headline and its body.
import { isStoryFurniture } from "./box-roles.ts";
import {
  BlockPrefixSums,
  type Box,
  isProse,
  type PageLayout,
  proseLength,
  TEXT_TAGS,
  type TextBlock,
  withAncestors,
  withDescendants,
} from "./layout.ts";

/** A page with less prose than this has no body that stands out. */
const MIN_STORY_PROSE = 300;
/** The body is the innermost box with this share of the prose, and this many paragraphs. */
const BODY_SHARE = 0.8;
const MIN_BODY_PARAGRAPHS = 3;
/** With more than this share of the text, captions or links are what the page is about. */
const MAX_FURNITURE_SHARE = 0.35;
/** A box beside the body continues it if it has this much text and few links. A teaser has less. */
const MIN_CONTINUATION_LENGTH = 500;
const MAX_LINK_DENSITY = { continuation: 0.15, reply: 0.5, paragraph: 0.7 };
const MAX_CALL_TO_ACTION_LENGTH = 300;
const CALL_TO_ACTION =
  /^(?:read (?:more|next|also)|related|also read)\b.{0,12}:|\b(?:sign up (?:for|to)|subscribe to|follow (?:\S+ ){1,3}on (?:twitter|facebook|instagram))\b/i;
const MIN_MANUAL_SECTIONS = 2;

/** Documentation often declares itself an article too. It has code, or headings and terms that can be linked to. */
export function isManual({ blocks }: PageLayout): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/\P{L}/gu, "");
  const sections = blocks.filter(
    ({ kind, anchor, text }) =>
      anchor !== undefined && kind !== "lead" && letters(text) !== "" && letters(anchor).endsWith(letters(text)),
  );
  return sections.length >= MIN_MANUAL_SECTIONS || blocks.some(({ kind }) => kind === "code");
}

/** For each box, whether its text is kept. The rest of `content` still gives the page its images, links and date. */
export function selectStory(layout: PageLayout, content: readonly boolean[]): readonly boolean[] {
  const { boxes, blocks } = layout;
  if (boxes.some(({ attributes }) => attributes.isContent)) return content;
  const kept = withoutTeasers(layout, withoutFurniture(layout, content));
  const prose = sumsOf(layout, kept, proseLength);
  const total = prose.in(boxes[0]);
  if (total < MIN_STORY_PROSE) return content;
  const length = sumsOf(layout, kept, ({ text }) => text.length);
  const linked = sumsOf(layout, kept, ({ linkLength }) => linkLength);
  const paragraphs = sumsOf(layout, kept, (block) => Number(isProse(block)));
  const linkDensity = (box: Box): number => linked.in(box) / Math.max(1, length.in(box));

  const mayBeBody = (box: Box): boolean =>
    prose.in(box) >= BODY_SHARE * total && paragraphs.in(box) >= MIN_BODY_PARAGRAPHS && !TEXT_TAGS.test(box.tag);
  const body = boxes.findLast(mayBeBody) ?? boxes[0];
  const holdsBody = withAncestors(
    boxes,
    boxes.map((box) => box === body),
  );
  const childTowardsBody = new Map(boxes.filter((_, i) => i > 0 && holdsBody[i]).map((box) => [box.parent, box]));

  const headings = blocks.slice(0, body.firstBlock).filter(({ kind, box }) => kind === "heading" && content[box]);
  const headline = headings.findLast(({ level }) => level === 1) ?? headings.at(-1);
  const storyStart = headline ? boxes[headline.box].endBlock : body.firstBlock;

  const leadsAway = (box: Box): boolean => {
    if (linked.in(box) === 0 || linkDensity(body) > MAX_FURNITURE_SHARE) return false;
    if (/^(?:h\d|table)$/.test(box.tag) || /^(?:t[dh]|blockquote)$/.test(boxes[box.parent].tag)) return false;
    const isCall =
      box.tag === "p" && length.in(box) < MAX_CALL_TO_ACTION_LENGTH && CALL_TO_ACTION.test(blocks[box.firstBlock].text);
    return isCall || linkDensity(box) > MAX_LINK_DENSITY.paragraph;
  };
  const isOutside = (box: Box): boolean => {
    const sibling = childTowardsBody.get(box.parent);
    if (!sibling) return (boxes[box.parent] === body || box.tag === "p") && leadsAway(box);
    const isIntroduction = box.firstBlock >= storyStart && box.endBlock <= body.firstBlock && paragraphs.in(box) > 0;
    if (isIntroduction || (sibling === body && TEXT_TAGS.test(box.tag))) return leadsAway(box);
    // A box like the one that holds the body is another part of it, or a reply to it.
    if (isAlike(box, sibling) && (paragraphs.in(box) > 0 || box.firstBlock >= sibling.endBlock))
      return linkDensity(box) > MAX_LINK_DENSITY.reply;
    return length.in(box) < MIN_CONTINUATION_LENGTH || linkDensity(box) > MAX_LINK_DENSITY.continuation;
  };
  const outside = withDescendants(
    boxes,
    boxes.map((box, i) => !holdsBody[i] && isOutside(box)),
  );
  return kept.map((isKept, i) => (isKept && !outside[i]) || i === headline?.box);
}

function sumsOf(
  { blocks }: PageLayout,
  kept: readonly boolean[],
  measure: (block: TextBlock) => number,
): BlockPrefixSums {
  return new BlockPrefixSums(blocks, (block) => (kept[block.box] ? measure(block) : 0));
}

function without({ boxes }: PageLayout, kept: readonly boolean[], isDropped: (box: Box) => boolean): boolean[] {
  const dropped = withDescendants(
    boxes,
    boxes.map((box, i) => kept[i] && isDropped(box)),
  );
  return kept.map((isKept, i) => isKept && !dropped[i]);
}

function withoutFurniture(layout: PageLayout, content: readonly boolean[]): readonly boolean[] {
  const page = layout.boxes[0];
  const prose = sumsOf(layout, content, proseLength);
  const limit = MAX_FURNITURE_SHARE * prose.in(page);
  const kept = without(layout, content, (box) => prose.in(box) < limit && isStoryFurniture(box));
  return prose.in(page) - sumsOf(layout, kept, proseLength).in(page) > limit ? content : kept;
}

/** A teaser is a short `article` under a heading that links to the whole of it. A page of nothing else is a listing. */
function withoutTeasers(layout: PageLayout, content: readonly boolean[]): readonly boolean[] {
  const length = sumsOf(layout, content, ({ text }) => text.length);
  const linkedHeadings = new BlockPrefixSums(layout.blocks, ({ kind, text, linkLength }) =>
    Number(kind === "heading" && linkLength * 2 > text.length),
  );
  const kept = without(
    layout,
    content,
    (box) => box.tag === "article" && length.in(box) < MIN_CONTINUATION_LENGTH && linkedHeadings.in(box) > 0,
  );
  return sumsOf(layout, kept, proseLength).in(layout.boxes[0]) < 2 * MIN_CONTINUATION_LENGTH ? content : kept;
}

function isAlike(a: Box, b: Box): boolean {
  const [first, second] = [a, b].map(({ attributes }) => attributes.class?.trim().split(/\s/, 1)[0]);
  return a.tag === b.tag && first === second && (first !== undefined || a.tag !== "div");
}
