// A stored document does not say where its links stood, so its markup is parsed again.

import { entryOf, partitionPoint } from "../../base/collections.ts";
import type { Block } from "../../document/document.ts";
import { firstHeader } from "../../document/headers.ts";
import type { LinkSpan } from "../../document/link-spans.ts";
import { encodingOf } from "../../formats/decode.ts";
import { decodeHtml } from "../../formats/html/decode.ts";
import { isPermalink } from "../../formats/html/hyperlinks.ts";
import type { RawLink } from "../../formats/html/layout.ts";
import { LayoutBuilder } from "../../formats/html/layout-builder.ts";
import { LinkResolver } from "../../formats/html/link-resolver.ts";
import { parseHtml } from "../../formats/html/tokenizer.ts";
import { parseMediaType, type Resource } from "../../formats/media-type.ts";

/** The parser adds a character here and there, such as the `^` of an exponent. */
const MAX_ADDED_LENGTH = 2;
/** How far a text node is looked for after others were not found. The bound keeps the time linear. */
const MAX_SKIPPED_LENGTH = 200;

export interface Markup extends Resource {
  body: Buffer;
  rendered?: string;
}

interface TextNode {
  text: string;
  link: RawLink | undefined;
}

/** Also keeps the text nodes that went into each block. */
class TextNodeRecorder extends LayoutBuilder {
  readonly nodesByBlock = new Map<number, TextNode[]>();

  override text(text: string): void {
    const link = this.layout.links.at(-1);
    const length = link?.text.length;
    super.text(text);
    // Only an open link's text grows.
    const node = { text, link: link?.text.length === length ? undefined : link };
    entryOf(this.nodesByBlock, this.layout.blocks.length, () => []).push(node);
  }
}

/**
 * Each block's links, or undefined for a block that the markup does not have. `isShown` is asked of each target, which
 * has no fragment.
 */
export function spansInMarkup(
  markup: Markup,
  blocks: readonly Block[],
  isShown: (url: string) => boolean,
): (LinkSpan[] | undefined)[] {
  const recorder = new TextNodeRecorder();
  parseHtml(decodeHtml(markup, markup.rendered), recorder);
  recorder.finish();
  const resolver = resolverOf(markup, recorder.metadata.base);
  const urlOf = (link: RawLink, { kind }: Block): string | null => {
    const url = resolver.resolve(link.href);
    if (url === null || isPermalink(link)) return null;
    const fragment = URL.parse(link.href, markup.url)?.hash ?? "";
    // A heading's link into its own page leads to itself, or back to the table of contents.
    const isKept = url === markup.url ? fragment !== "" && kind !== "heading" : isShown(url);
    return isKept ? url + fragment : null;
  };

  // The stored blocks are some of the parsed ones, in the same order.
  const indexesByKey = new Map<string, number[]>();
  for (const [i, { kind, text, linkLength }] of recorder.layout.blocks.entries())
    entryOf(indexesByKey, keyOf({ kind, text, linked: linkLength * 2 > text.length }), () => []).push(i);
  let last = -1;
  return blocks.map((block) => {
    const indexes = indexesByKey.get(keyOf(block)) ?? [];
    const index = indexes.at(partitionPoint(indexes.length, (i) => indexes[i] <= last));
    if (index === undefined) return undefined;
    last = index;
    return [...rangesOf(block.text, recorder.nodesByBlock.get(index) ?? [])].flatMap(([link, range]) => {
      const url = urlOf(link, block);
      return url === null ? [] : { ...range, url };
    });
  });
}

function keyOf({ kind, linked, text }: Block): string {
  return `${kind} ${linked} ${text}`;
}

function resolverOf({ url, headers, body }: Markup, base: string | null | undefined): LinkResolver {
  const { charset } = parseMediaType(firstHeader(headers, "content-type"));
  let encoding: string | undefined;
  return new LinkResolver(
    (base && URL.parse(base, url)?.href) || url,
    url,
    () => (encoding ??= encodingOf(body, charset)),
  );
}

/** Follows the nodes through the block's text, which has other spacing and lacks the hidden ones. */
function rangesOf(text: string, nodes: readonly TextNode[]): Map<RawLink, Omit<LinkSpan, "url">> {
  const ranges = new Map<RawLink, Omit<LinkSpan, "url">>();
  if (!nodes.some(({ link }) => link)) return ranges;
  let [at, skipped] = [0, 0];
  for (const { text: written, link } of nodes) {
    const words = written.match(/[^\s\p{Cc}]+/gu);
    if (words === null) continue;
    const wanted = words.join(" ");
    const offset = text.slice(at, at + MAX_ADDED_LENGTH + skipped + wanted.length).indexOf(wanted);
    if (offset < 0) {
      skipped = Math.min(skipped + MAX_ADDED_LENGTH + wanted.length, MAX_SKIPPED_LENGTH);
      continue;
    }
    const start = at + offset;
    [at, skipped] = [start + wanted.length, 0];
    if (link) ranges.set(link, { start: ranges.get(link)?.start ?? start, end: at });
  }
  return ranges;
}
