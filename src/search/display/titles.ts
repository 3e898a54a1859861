// A hit shows its title, its section and its snippet, and none of them should say again what the one before has said.

import type { Block } from "../../document/document.ts";
import { numberingLength } from "../../index/label-rules.ts";
import type { PageText } from "../catalog.ts";

/** Where a title goes on to name its site, or a site's name goes on to the title. */
const BREAK = /\s[-–—|·•»›:/]+\s|: |\s\(/g;
/** A heading may have this much numbering that the title lacks. */
const MAX_NUMBERING_LENGTH = 20;

/** The same for two labels that differ in case, spacing or numbering. Each part lies between line ends. */
function partsOf(label: string): string {
  const line = label.replace(/\s+/g, " ");
  const parts = line.split(BREAK).map((part) => part.slice(numberingLength(part)));
  return `\n${parts.join("\n").toLowerCase()}\n`;
}

/** Whether the title has the text's last word. That rules out nearly every text before it is taken apart. */
function endsInTitle(text: string, title: string): boolean {
  return title.toLowerCase().includes(text.slice(text.lastIndexOf(" ") + 1).toLowerCase());
}

/** Whether the text is the title, or whole parts of it, as "Brewing" is of "2.1. Brewing – The Tea Book". */
export function repeatsTitle(text: string, title: string): boolean {
  return (
    text.length <= title.length + MAX_NUMBERING_LENGTH &&
    endsInTitle(text, title) &&
    partsOf(title).includes(partsOf(text))
  );
}

/** The length of the title at the start of a text such as "VACUUM — clean a database", or 0. */
export function leadingTitleLength(text: string, title: string): number {
  const lead = /^(.+?)(?:\s[-–—|]\s|:\s|\n)\s*(?=\S)/.exec(text.slice(0, title.length + MAX_NUMBERING_LENGTH));
  return lead && endsInTitle(lead[1], title) && partsOf(title).startsWith(partsOf(lead[1])) ? lead[0].length : 0;
}

export function isTitleHeading({ text, level }: Pick<Block, "text" | "level">, title: string): boolean {
  return (level === 1 && title.includes(text)) || repeatsTitle(text, title);
}

/** The heading or term that a block comes under, unless that is the page's title. */
export function headingOf(page: PageText, block: number | null): Block | undefined {
  const index = block === null ? undefined : page.block(block)?.section;
  const heading = index === undefined ? undefined : page.block(index);
  return heading && !isTitleHeading(heading, page.head.title) ? heading : undefined;
}

export const MAX_SECTION_TITLE = 120;

export function sectionTitleOf(text: string): string {
  return text.length > MAX_SECTION_TITLE ? `${[...text].slice(0, MAX_SECTION_TITLE).join("")}…` : text;
}
