import { MAX_IMAGE_TEXT_LENGTH, NEARBY_LENGTH } from "../../src/formats/html/constants";
import { SPACE } from "../base/ascii";
import { EMPTY, Text, TextWriter } from "../base/text";
import { Element } from "./element";
import { BoxSet, PageLayout, RawImage } from "./layout";
import { Attr, Tag } from "./names";
import { isFigureClass } from "./rules";

/** Says whether more are wanted. `before` and `after` are the ends of the blocks beside the image. */
declare function onImage(element: Element, caption: Text, before: Text, after: Text): bool;

const FIGURE_DEPTH = 4;
const CAPTION_BLOCKS = 3;

export function reportImages(layout: PageLayout, content: BoxSet): void {
  for (let i = 0; i < layout.images.length; i++) {
    const image = layout.images[i];
    if (!content.has(image.box)) continue;
    const before = textOf(layout, content, image.block - 1);
    const tail = before.slice(max(0, before.length - NEARBY_LENGTH), before.length);
    const after = textOf(layout, content, image.block).shortened(NEARBY_LENGTH);
    if (!onImage(image.element, captionOf(layout, image).shortened(MAX_IMAGE_TEXT_LENGTH), tail, after)) return;
  }
}

function textOf(layout: PageLayout, content: BoxSet, block: i32): Text {
  const isKept = u32(block) < u32(layout.blocks.length) && content.has(layout.blocks[block].box);
  return isKept ? layout.blocks[block].text : EMPTY;
}

function captionOf(layout: PageLayout, image: RawImage): Text {
  let box = image.box;
  for (let depth = 0; depth < FIGURE_DEPTH && box.index > 0; depth++, box = box.parent) {
    const isFigure = box.tag === Tag.FIGURE || box.element.judge(Attr.CLASS, isFigureClass) !== 0;
    if (!isFigure || box.endBlock === box.firstBlock) continue;
    const caption = new TextWriter();
    for (let i = box.firstBlock; i < min(box.endBlock, box.firstBlock + CAPTION_BLOCKS); i++) {
      if (i > box.firstBlock) caption.push(u16(SPACE));
      caption.write(layout.blocks[i].text.shortened(MAX_IMAGE_TEXT_LENGTH));
    }
    return caption.view();
  }
  return EMPTY;
}
