import { entryOf } from "../../base/collections.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import {
  ACTION,
  IN_BOILERPLATE,
  INVISIBLE,
  LISTING,
  type Links,
  type LinkTexts,
  MAX_LINK_TARGETS,
  NOFOLLOW,
} from "../../document/links.ts";
import { shorten } from "../../document/plain-text.ts";
import { looksLikeAction } from "../../url/shape.ts";
import type { PageLayout } from "./layout.ts";
import { LinkResolver } from "./link-resolver.ts";
import type { PageMetadataCollector } from "./page-metadata.ts";

const MAX_TEXT_LENGTH = 200;
const MAX_TEXTS_PER_TARGET = 8;
/** A target has these flags only if all links to it do. It has any other flag if one link does. */
const FLAGS_OF_ALL_LINKS = IN_BOILERPLATE | NOFOLLOW | INVISIBLE;

/** Collects a page's links, merging those with the same target. */
export class LinkCollector {
  readonly links: Links = { urls: [], flags: [] };
  readonly texts: LinkTexts[] = [];
  readonly #indexes = new Map<string, number>();

  add(url: string, text: string, flags: number): void {
    const { urls, flags: allFlags } = this.links;
    const index = entryOf(this.#indexes, url, () => {
      if (urls.length === MAX_LINK_TARGETS)
        throw new UnreadableDocumentError("too-large", `it links to more than ${MAX_LINK_TARGETS} URLs`);
      allFlags.push(FLAGS_OF_ALL_LINKS);
      this.texts.push([]);
      return urls.push(url) - 1;
    });
    allFlags[index] =
      (allFlags[index] & flags & FLAGS_OF_ALL_LINKS) | ((allFlags[index] | flags) & ~FLAGS_OF_ALL_LINKS);
    if (text === "") return;
    const texts = this.texts[index];
    const inBoilerplate = (flags & IN_BOILERPLATE) !== 0;
    const same = texts.find(([known]) => known === text);
    if (same) same[1] &&= inBoilerplate;
    else if (texts.length < MAX_TEXTS_PER_TARGET) texts.push([text, inBoilerplate]);
  }
}

export function collectLinks(
  layout: PageLayout,
  metadata: PageMetadataCollector,
  content: readonly boolean[],
  pageUrl: string,
  resolver = new LinkResolver(pageUrl, pageUrl),
): LinkCollector {
  const collector = new LinkCollector();
  const resolve = (href: string): string | null => {
    const url = resolver.resolve(href);
    return url === pageUrl ? null : url;
  };
  for (const { href, text, attributes, box, ignored } of layout.links) {
    const url = resolve(href);
    if (url === null) continue;
    const method = attributes.other["data-method"] ?? attributes.other["data-turbo-method"];
    let flags = content[box] && !ignored ? 0 : IN_BOILERPLATE;
    if (attributes.rel && /\bnofollow\b/i.test(attributes.rel)) flags |= NOFOLLOW;
    if (
      (method !== undefined && method.toLowerCase() !== "get") ||
      looksLikeAction(url, text || (attributes.title ?? ""))
    )
      flags |= ACTION;
    collector.add(url, shorten(text, MAX_TEXT_LENGTH), flags);
  }
  const addUnseen = (href: string, flags: number): void => {
    const url = resolve(href);
    if (url !== null) collector.add(url, "", flags | INVISIBLE | IN_BOILERPLATE);
  };
  for (const href of metadata.feeds) addUnseen(href, LISTING);
  for (const href of metadata.related) addUnseen(href, 0);
  if (metadata.canonical) addUnseen(metadata.canonical, 0);
  return collector;
}
