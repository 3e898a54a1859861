// A site that puts session ids in its links shows each refresh its pages at new addresses, while the old ones still answer.

import { contentHash } from "../document/content-hash.ts";
import { textOf } from "../document/document.ts";
import { StoredDocument } from "../document/stored-document.ts";
import type { HeldPage, HeldPageStore } from "../storage/held-pages.ts";
import { randomPartsOf, shapeOf } from "../url/shape.ts";

/**
 * The pages of a source that nothing leads to any more, whose addresses seem generated, and whose content the source
 * keeps at an address of the same shape. `lastCrawlAt` is when its last good crawl began.
 */
export async function unlinkedCopies(held: HeldPageStore, source: number, lastCrawlAt: number): Promise<HeldPage[]> {
  const reachable = await held.reachable(source);
  const isSuspect = ({ id, url, firstSeen, isRedundant }: HeldPage): boolean =>
    !reachable.has(id) && (firstSeen >= lastCrawlAt || Boolean(isRedundant) || randomPartsOf(url).length > 0);
  const suspects: HeldPage[] = [];
  for await (const page of held.of(source)) if (isSuspect(page)) suspects.push(page);
  if (suspects.length === 0) return [];

  const marks = new Set(suspects.flatMap(marksOf));
  const originals: HeldPage[] = [];
  for await (const page of held.of(source))
    if (!isSuspect(page) && marksOf(page).some((mark) => marks.has(mark))) originals.push(page);

  const [kept, copies] = [new Set<string>(), [] as HeldPage[]];
  for await (const [page, document] of held.withDocuments([...originals, ...suspects])) {
    const { exact, timeless } = keysOf(page, new StoredDocument(document));
    // A page that prints the time or a counter differs on every visit.
    const isVolatile = (page.isNew || page.isChanged) && randomPartsOf(page.url).length > 0;
    if (isSuspect(page) && (kept.has(exact) || (isVolatile && kept.has(timeless)))) copies.push(page);
    else kept.add(exact).add(timeless);
  }
  return copies;
}

/** Only pages that share one of these are read and compared. */
function marksOf({ url, textHash, bodyHash }: HeldPage): string[] {
  return [`${shapeOf(url)} ${textHash ?? bodyHash}`, withoutRandomParts(url, url)];
}

function keysOf({ url, bodyHash }: HeldPage, document: StoredDocument): { exact: string; timeless: string } {
  const text = textOf(document.blocks());
  // Files with no text, and the same name, are not thereby copies.
  if (text === "") return { exact: shapeOf(url) + bodyHash, timeless: url };
  const images = document.images().map((image) => image.url);
  const content = withoutRandomParts([document.head.title, text, ...images].join("\n"), url);
  return {
    exact: contentHash(shapeOf(url), content),
    timeless: contentHash(withoutRandomParts(url, url), content.replace(/\d+/g, "0")),
  };
}

function withoutRandomParts(text: string, url: string): string {
  return randomPartsOf(url).reduce((rest, part) => rest.replaceAll(part, "*"), text);
}
