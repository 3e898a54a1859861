import type { BlockListBuilder, BlockProperties } from "../block-list.ts";

export interface SlideText {
  text: string;
  role: BlockProperties;
  isTitle: boolean;
}

/** Adds a slide's text under a heading, which is its title or else its number. Returns the title. */
export function addSlide(list: BlockListBuilder, number: number, texts: readonly SlideText[]): string {
  const filled = texts.filter(({ text }) => text.trim() !== "");
  const title = filled
    .filter(({ isTitle }) => isTitle)
    .map(({ text }) => text)
    .join(" ");
  if (filled.length > 0) list.add(title || `Slide ${number}`, { level: 2 });
  for (const { text, role, isTitle } of filled) if (!isTitle) list.add(text, role);
  return title;
}
