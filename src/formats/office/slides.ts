import type { BlockList, BlockRole } from "../../document/block-list.ts";

export interface SlideText {
  text: string;
  role: BlockRole;
  isTitle: boolean;
}

/** Adds a slide under its title, wherever that stood among its shapes, or else under its number. Returns the title. */
export function addSlide(list: BlockList, number: number, texts: readonly SlideText[]): string {
  const filled = texts.filter(({ text }) => text.trim() !== "");
  const title = filled
    .filter(({ isTitle }) => isTitle)
    .map(({ text }) => text)
    .join(" ");
  if (filled.length > 0) list.add(title || `Slide ${number}`, { level: 2 });
  for (const { text, role, isTitle } of filled) if (!isTitle) list.add(text, role);
  return title;
}
