// A stored document does not say where its links stood, so its markup is parsed again.

import { entryOf, partitionPoint } from "../../base/collections.ts";
import type { Block } from "../../document/document.ts";
import type { LinkSpan } from "../../document/link-spans.ts";
import { withLayout } from "../../formats/html/layout.ts";
import { LinkResolver } from "../../formats/html/link-resolver.ts";
import { type HtmlResponse, htmlSourceOf } from "../../formats/html/source.ts";

/** The parser adds a character here and there, such as the `^` of an exponent. */
const MAX_ADDED_LENGTH = 2;
/** How far a text node is looked for after others were not found. The bound keeps the time linear. */
const MAX_SKIPPED_LENGTH = 200;

interface TextNode {
  text: string;
  /** A number for the link that it is in, or 0. */
  link: number;
}

/**
 * Each block's links, or undefined for a block that the markup does not have. `isShown` is asked of each target, which
 * has no fragment.
 */
export function spansInMarkup(
  page: HtmlResponse,
  blocks: readonly Block[],
  isShown: (url: string) => boolean,
): (LinkSpan[] | undefined)[] {
  const { parsed, nodesByBlock, hrefs, resolver } = parseTextNodes(page);
  const urlOf = (link: number, { kind }: Block): string | null => {
    const href = hrefs.get(link) ?? null;
    const url = href === null ? null : resolver.resolve(href);
    if (href === null || url === null) return null;
    const fragment = URL.parse(href, page.url)?.hash ?? "";
    // A heading's link into its own page leads to itself, or back to the table of contents.
    const isKept = url === page.url ? fragment !== "" && kind !== "heading" : isShown(url);
    return isKept ? url + fragment : null;
  };

  // The stored blocks are some of the parsed ones, in the same order.
  const indexesByKey = new Map<string, number[]>();
  for (const [i, block] of parsed.entries()) entryOf(indexesByKey, keyOf(block), () => []).push(i);
  let last = -1;
  return blocks.map((block) => {
    const indexes = indexesByKey.get(keyOf(block)) ?? [];
    const index = indexes.at(partitionPoint(indexes.length, (i) => indexes[i] <= last));
    if (index === undefined) return undefined;
    last = index;
    return [...rangesOf(block.text, nodesByBlock.get(index) ?? [])].flatMap(([link, range]) => {
      const url = urlOf(link, block);
      return url === null ? [] : { ...range, url };
    });
  });
}

function keyOf({ kind, linked, text }: Block): string {
  return `${kind} ${linked} ${text}`;
}

function parseTextNodes(page: HtmlResponse): {
  parsed: Block[];
  nodesByBlock: Map<number, TextNode[]>;
  hrefs: Map<number, string | null>;
  resolver: LinkResolver;
} {
  const source = htmlSourceOf(page);
  const nodesByBlock = new Map<number, TextNode[]>();
  const onTextNode = (text: string, block: number, link: number): void =>
    void entryOf(nodesByBlock, block, () => []).push({ text, link });
  return withLayout(source, { onTextNode }, (layout) => {
    const links = new Set([...nodesByBlock.values()].flat().flatMap(({ link }) => link || []));
    const { base } = layout.metadata;
    return {
      parsed: layout.read(layout.toBlocks(layout.allBoxes())),
      nodesByBlock,
      hrefs: new Map(Array.from(links, (link) => [link, layout.hrefOf(link)])),
      resolver: new LinkResolver((base && URL.parse(base, page.url)?.href) || page.url, page.url, source.encoding),
    };
  });
}

/** Follows the nodes through the block's text, which has other spacing and lacks the hidden ones. */
function rangesOf(text: string, nodes: readonly TextNode[]): Map<number, Omit<LinkSpan, "url">> {
  const ranges = new Map<number, Omit<LinkSpan, "url">>();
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
