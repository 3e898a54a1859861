import { UnreadableDocumentError } from "../../document/document.ts";
import { FLAGS_OF_ALL_LINKS, MAX_TEXTS_PER_TARGET } from "../../document/link-flags.ts";
import { type Links, MAX_LINK_TARGETS } from "../../document/links.ts";

/** Collects a page's links, merging those with the same target. */
export class LinkCollector {
  readonly links: Links;
  /** A line for each target, as `encodeLinkTexts` takes them. */
  readonly texts: string[];
  /** It is made when first needed, as most pages add nothing to the links that they start with. */
  #indexes: Map<string, number> | undefined;

  /** The targets that it starts with must be distinct. */
  constructor(links: Links = { urls: [], flags: [] }, texts: string[] = []) {
    checkCount(links.urls.length);
    this.links = links;
    this.texts = texts;
  }

  add(url: string, texts: string, flags: number): void {
    const { urls, flags: allFlags } = this.links;
    this.#indexes ??= new Map(urls.map((known, i) => [known, i]));
    const index = this.#indexes.get(url);
    if (index !== undefined) {
      const old = allFlags[index];
      allFlags[index] = (old & flags & FLAGS_OF_ALL_LINKS) | ((old | flags) & ~FLAGS_OF_ALL_LINKS);
      if (texts !== "") this.texts[index] = mergedTexts(this.texts[index], texts);
      return;
    }
    checkCount(urls.length + 1);
    this.#indexes.set(url, urls.push(url) - 1);
    allFlags.push(flags);
    this.texts.push(texts);
  }
}

function checkCount(targets: number): void {
  if (targets > MAX_LINK_TARGETS)
    throw new UnreadableDocumentError("too-large", `it links to more than ${MAX_LINK_TARGETS} URLs`);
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
