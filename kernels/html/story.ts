// Narrows the main content of a news story or a blog post to its headline and its body.
import { WHITE_SPACE } from "../../src/base/character-properties";
import { CODE, HEADING, LEAD } from "../../src/document/block-format";
import { HOLDS_TEXT } from "../../src/formats/html/constants";
import { List, zeros } from "../base/list";
import { Text } from "../base/text";
import { findAny, skipAll } from "../base/unicode";
import { isStoryFurniture } from "./box-roles";
import { BlockPrefixSums, Box, BoxSet, linkLength, PageLayout, proseLength, TextBlock, textLength } from "./layout";
import { Attr, Tag } from "./names";
import { isAnchorOfText, isCallToAction } from "./rules";

/** A page with less prose than this has no body that stands out. */
const MIN_STORY_PROSE = 300;
/** The body is the innermost box with this share of the prose, and this many paragraphs. */
const BODY_SHARE = 0.8;
const MIN_BODY_PARAGRAPHS = 3;
/** With more than this share of the text, captions or links are what the page is about. */
const MAX_FURNITURE_SHARE = 0.35;
/** A box beside the body continues it if it has this much text and few links. A teaser has less. */
const MIN_CONTINUATION_LENGTH = 500;
const MAX_CONTINUATION_DENSITY = 0.15;
const MAX_REPLY_DENSITY = 0.5;
const MAX_PARAGRAPH_DENSITY = 0.7;
const MAX_CALL_TO_ACTION_LENGTH = 300;
const MIN_MANUAL_SECTIONS = 2;

/** Documentation often declares itself an article too. It has code, or headings and terms that can be linked to. */
export function isManual(layout: PageLayout): bool {
  let sections = 0;
  for (let i = 0; i < layout.blocks.length; i++) {
    const block = layout.blocks[i];
    const anchor = block.anchor;
    if (anchor && block.kind !== LEAD && isAnchorOfText(anchor, block.text)) sections++;
    if (block.kind === CODE || sections >= MIN_MANUAL_SECTIONS) return true;
  }
  return false;
}

/** The boxes whose text is kept. The rest of `content` still gives the page its images, links and date. */
export function selectStory(layout: PageLayout, content: BoxSet): BoxSet {
  if (!layout.boxesWhere((box) => box.element.isContent).isEmpty) return content;
  const kept = withoutTeasers(layout, withoutFurniture(layout, content));
  if (layout.sums(proseLength, kept).in(layout.page) < MIN_STORY_PROSE) return content;
  const story = new Story(layout, content, kept);
  const selected = kept.without(story.surroundings());
  const headline = story.headline;
  if (headline) selected.set(headline.box, true);
  return selected;
}

@unmanaged
class Story {
  readonly headline: TextBlock | null;
  private readonly body: Box;
  private readonly length: BlockPrefixSums;
  private readonly linked: BlockPrefixSums;
  private readonly paragraphs: BlockPrefixSums;
  /** By box, its child that holds the body. */
  private readonly childTowardsBody: List<Box | null>;

  constructor(
    private readonly layout: PageLayout,
    content: BoxSet,
    kept: BoxSet,
  ) {
    const paragraphs = layout.sums((block) => f64(block.isProse), kept);
    const body = bodyOf(layout, layout.sums(proseLength, kept), paragraphs);
    this.body = body;
    this.headline = headlineOf(layout, content, body);
    this.paragraphs = paragraphs;
    this.length = layout.sums(textLength, kept);
    this.linked = layout.sums(linkLength, kept);
    this.childTowardsBody = zeros<Box | null>(layout.boxes.length);
    for (let box = body; box.index > 0; box = box.parent) this.childTowardsBody[box.parent.index] = box;
  }

  /** The boxes that are no part of the story. */
  surroundings(): BoxSet {
    const outside = this.layout.noBoxes();
    for (let i = 0; i < this.layout.boxes.length; i++) {
      const box = this.layout.boxes[i];
      outside.set(box, box !== this.body && !this.childTowardsBody[i] && this.isOutside(box));
    }
    return outside.withDescendants();
  }

  private isOutside(box: Box): bool {
    const body = this.body;
    const headline = this.headline;
    const sibling = this.childTowardsBody[box.parent.index];
    if (!sibling) return (box.parent === body || box.tag === Tag.P) && this.leadsAway(box);
    const hasParagraphs = this.paragraphs.in(box) > 0;
    const storyStart = headline ? headline.box.endBlock : body.firstBlock;
    const isIntroduction = box.firstBlock >= storyStart && box.endBlock <= body.firstBlock && hasParagraphs;
    if (isIntroduction || (sibling === body && box.element.traits & HOLDS_TEXT)) return this.leadsAway(box);
    // A box like the one that holds the body is another part of it, or a reply to it.
    if (isAlike(box, sibling) && (hasParagraphs || box.firstBlock >= sibling.endBlock))
      return this.linkDensity(box) > MAX_REPLY_DENSITY;
    return this.length.in(box) < MIN_CONTINUATION_LENGTH || this.linkDensity(box) > MAX_CONTINUATION_DENSITY;
  }

  private leadsAway(box: Box): bool {
    if (this.linked.in(box) === 0 || this.linkDensity(this.body) > MAX_FURNITURE_SHARE) return false;
    const around = box.parent.tag;
    if (box.element.level > 0 || box.tag === Tag.TABLE) return false;
    if (around === Tag.TD || around === Tag.TH || around === Tag.BLOCKQUOTE) return false;
    const mayBeCall = box.tag === Tag.P && this.length.in(box) < MAX_CALL_TO_ACTION_LENGTH;
    if (mayBeCall && isCallToAction(this.layout.blocks[box.firstBlock].text)) return true;
    return this.linkDensity(box) > MAX_PARAGRAPH_DENSITY;
  }

  private linkDensity(box: Box): f64 {
    return this.linked.in(box) / max<f64>(1, this.length.in(box));
  }
}

function bodyOf(layout: PageLayout, prose: BlockPrefixSums, paragraphs: BlockPrefixSums): Box {
  for (let i = layout.boxes.length - 1; i > 0; i--) {
    const box = layout.boxes[i];
    const holdsMost = prose.in(box) >= BODY_SHARE * prose.in(layout.page) && paragraphs.in(box) >= MIN_BODY_PARAGRAPHS;
    if (holdsMost && !(box.element.traits & HOLDS_TEXT)) return box;
  }
  return layout.page;
}

/** The last top-level heading before the body, or else the last of any level. */
function headlineOf(layout: PageLayout, content: BoxSet, body: Box): TextBlock | null {
  let last: TextBlock | null = null;
  for (let i = body.firstBlock - 1; i >= 0; i--) {
    const block = layout.blocks[i];
    if (block.kind !== HEADING || !content.has(block.box)) continue;
    if (block.level === 1) return block;
    if (!last) last = block;
  }
  return last;
}

function withoutFurniture(layout: PageLayout, content: BoxSet): BoxSet {
  const prose = layout.sums(proseLength, content);
  const limit = MAX_FURNITURE_SHARE * prose.in(layout.page);
  const furniture = layout.noBoxes();
  for (let i = 0; i < layout.boxes.length; i++) {
    const box = layout.boxes[i];
    furniture.set(box, content.has(box) && prose.in(box) < limit && isStoryFurniture(box));
  }
  const kept = content.without(furniture.withDescendants());
  return prose.in(layout.page) - layout.sums(proseLength, kept).in(layout.page) > limit ? content : kept;
}

/** A teaser is a short `article` under a heading that links to the whole of it. A page of nothing else is a listing. */
function withoutTeasers(layout: PageLayout, content: BoxSet): BoxSet {
  const length = layout.sums(textLength, content);
  const linkedHeadings = layout.sums((block) => f64(block.kind === HEADING && block.isLinked));
  const teasers = layout.noBoxes();
  for (let i = 0; i < layout.boxes.length; i++) {
    const box = layout.boxes[i];
    const isShortArticle = box.tag === Tag.ARTICLE && length.in(box) < MIN_CONTINUATION_LENGTH;
    teasers.set(box, content.has(box) && isShortArticle && linkedHeadings.in(box) > 0);
  }
  const kept = content.without(teasers.withDescendants());
  return layout.sums(proseLength, kept).in(layout.page) < 2 * MIN_CONTINUATION_LENGTH ? content : kept;
}

function isAlike(box: Box, other: Box): bool {
  const classes = box.element.attribute(Attr.CLASS);
  const otherClasses = other.element.attribute(Attr.CLASS);
  if (box.tag !== other.tag) return false;
  if (classes && otherClasses) return firstClassIn(classes).equals(firstClassIn(otherClasses));
  return !classes && !otherClasses && box.tag !== Tag.DIV;
}

function firstClassIn(classes: Text): Text {
  const start = skipAll(classes, 0, WHITE_SPACE);
  return classes.slice(start, findAny(classes, start, WHITE_SPACE));
}
