import { HEADING } from "../../src/document/block-format";
import { MAX_IMAGE_TEXT_LENGTH, NEARBY_LENGTH } from "../../src/formats/html/constants";
import { SPACE } from "../base/ascii";
import { EMPTY, Text, TextWriter } from "../base/text";
import { Element } from "./element";
import { Box, BoxSet, PageLayout, RawImage } from "./layout";
import { Attr, Tag } from "./names";
import { isFigureClass } from "./rules";

/** `ImagePlace` in src/formats/html/page-images.ts says what the fields mean. Its host reads them where they lie. */
@unmanaged
class ImagePlace {
  caption: Text = EMPTY;
  before: Text = EMPTY;
  after: Text = EMPTY;
  href: Text = EMPTY;
  figureId: Text = EMPTY;
  heading: Text = EMPTY;
  anchor: Text = EMPTY;
  distance: i32 = 0;
  isAboveHeadings: i32 = 0;
  isBesideLabel: i32 = 0;
}

/** Says whether more are wanted. */
declare function onImage(element: Element, place: ImagePlace): bool;

const FIGURE_DEPTH = 4;
const CAPTION_BLOCKS = 3;
/** A short block takes as much of the screen as this many characters of prose. */
const LINE_LENGTH = 80;

export function reportImages(layout: PageLayout, content: BoxSet): void {
  if (layout.images.length === 0) return;
  const blocks = layout.blocks;
  const firstHeading = firstHeadingOf(layout);
  const place = new ImagePlace();
  for (let i = 0, passed = 0; i < layout.images.length; i++) {
    const image = layout.images[i];
    if (!content.has(image.box)) continue;
    for (; passed < image.block; passed++) {
      const block = blocks[passed];
      if (!content.has(block.box)) continue;
      const anchor = block.anchor;
      place.distance += max(LINE_LENGTH, block.text.length);
      if (!block.isLabel || !anchor) continue;
      place.heading = block.text.shortened(MAX_IMAGE_TEXT_LENGTH);
      place.anchor = anchor;
      place.distance = 0;
    }
    const before = textOf(layout, content, image.block - 1);
    const own = image.block < blocks.length ? blocks[image.block] : null;
    place.caption = captionOf(layout, image).shortened(MAX_IMAGE_TEXT_LENGTH);
    place.before = before.slice(max(0, before.length - NEARBY_LENGTH), before.length);
    place.after = textOf(layout, content, image.block).shortened(NEARBY_LENGTH);
    place.href = image.href;
    place.figureId = figureIdOf(image);
    place.isAboveHeadings = i32(image.block <= firstHeading);
    place.isBesideLabel = i32(own !== null && own.box === image.box && (own.isLabel || own.isLinked));
    if (!onImage(image.element, place)) return;
  }
}

/** It is -1 if the page has none. */
function firstHeadingOf(layout: PageLayout): i32 {
  for (let i = 0; i < layout.blocks.length; i++) if (layout.blocks[i].kind === HEADING) return i;
  return -1;
}

function isFigure(box: Box): bool {
  return box.tag === Tag.FIGURE || box.element.judge(Attr.CLASS, isFigureClass) !== 0;
}

function figureIdOf(image: RawImage): Text {
  let id = image.element.value(Attr.ID);
  let box = image.box;
  for (let depth = 0; id.isEmpty && depth < FIGURE_DEPTH && box.index > 0; depth++, box = box.parent)
    if (isFigure(box)) id = box.element.value(Attr.ID);
  return id;
}

function textOf(layout: PageLayout, content: BoxSet, block: i32): Text {
  const isKept = u32(block) < u32(layout.blocks.length) && content.has(layout.blocks[block].box);
  return isKept ? layout.blocks[block].text : EMPTY;
}

function captionOf(layout: PageLayout, image: RawImage): Text {
  let box = image.box;
  for (let depth = 0; depth < FIGURE_DEPTH && box.index > 0; depth++, box = box.parent) {
    if (!isFigure(box) || box.endBlock === box.firstBlock) continue;
    const caption = new TextWriter();
    for (let i = box.firstBlock; i < min(box.endBlock, box.firstBlock + CAPTION_BLOCKS); i++) {
      if (i > box.firstBlock) caption.push(u16(SPACE));
      caption.write(layout.blocks[i].text.shortened(MAX_IMAGE_TEXT_LENGTH));
    }
    return caption.view();
  }
  return EMPTY;
}
