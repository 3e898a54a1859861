import { UnreadableDocumentError } from "../../document/document.ts";
import {
  ACTION,
  FLAGS_OF_ALL_LINKS,
  IN_BOILERPLATE,
  INVISIBLE,
  LISTING,
  MAX_TEXTS_PER_TARGET,
} from "../../document/link-flags.ts";
import { type Links, MAX_LINK_TARGETS } from "../../document/links.ts";
import { isActionUrl } from "../../url/shape.ts";
import type { BoxSet, PageLayout } from "./layout.ts";
import { LinkResolver } from "./link-resolver.ts";

/** Collects a page's links, merging those with the same target. */
export class LinkCollector {
  readonly links: Links = { urls: [], flags: [] };
  /** A line for each target, as `encodeLinkTexts` takes them. */
  readonly texts: string[] = [];
  readonly #indexes = new Map<string, number>();

  add(url: string, texts: string, flags: number): void {
    const { urls, flags: allFlags } = this.links;
    const index = this.#indexes.get(url);
    if (index !== undefined) {
      const old = allFlags[index];
      allFlags[index] = (old & flags & FLAGS_OF_ALL_LINKS) | ((old | flags) & ~FLAGS_OF_ALL_LINKS);
      if (texts !== "") this.texts[index] = mergedTexts(this.texts[index], texts);
      return;
    }
    if (urls.length === MAX_LINK_TARGETS)
      throw new UnreadableDocumentError("too-large", `it links to more than ${MAX_LINK_TARGETS} URLs`);
    this.#indexes.set(url, urls.push(url) - 1);
    allFlags.push(flags);
    this.texts.push(texts);
  }
}

/** A text that is both in the main content and outside it counts as inside. */
function mergedTexts(first: string, second: string): string {
  const texts = first === "" ? [] : first.split("\t");
  for (const text of second.split("\t")) {
    const same = texts.findIndex((known) => known.trimStart() === text.trimStart());
    if (same < 0 && texts.length < MAX_TEXTS_PER_TARGET) texts.push(text);
    else if (same >= 0 && !text.startsWith(" ")) texts[same] = text;
  }
  return texts.join("\t");
}

export function collectLinks(
  layout: PageLayout,
  content: BoxSet,
  pageUrl: string,
  resolver = new LinkResolver(pageUrl, pageUrl),
): LinkCollector {
  const collector = new LinkCollector();
  layout.forEachLink(content, (href, texts, flags) => {
    const url = resolver.resolve(href);
    if (url !== null && url !== pageUrl) collector.add(url, texts, isActionUrl(url) ? flags | ACTION : flags);
  });
  const addUnseen = (href: string, flags: number): void => {
    const url = resolver.resolve(href);
    if (url !== null && url !== pageUrl) collector.add(url, "", flags | INVISIBLE | IN_BOILERPLATE);
  };
  const { feeds, related, canonical } = layout.metadata;
  for (const href of feeds) addUnseen(href, LISTING);
  for (const href of related) addUnseen(href, 0);
  if (canonical) addUnseen(canonical, 0);
  return collector;
}
