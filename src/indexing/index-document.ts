import { loadStemmers, stemLanguage } from "../analysis/stem.ts";
import { hashText } from "../base/hash.ts";
import type { Block, DocumentHead } from "../document/document.ts";
import { StoredDocument } from "../document/stored-document.ts";
import type { Built } from "../index/blobs.ts";
import { SegmentBuilder } from "../index/build.ts";
import type { IndexDocument } from "../index/layout.ts";
import type { ContentHeader } from "../index/segment.ts";
import { encodeTraits, type PageTraits } from "../search/page-facts.ts";
import { isDigest } from "../search/page-kinds.ts";
import { TUNING } from "../search/tuning.ts";
import type { StoredPage } from "../storage/pages.ts";
import { pathOf, unescaped } from "../url/parts.ts";
import { variantOf, withoutVersions } from "../url/variants.ts";
import { keywordsOf } from "./keywords.ts";
import { passagesOf, titleParts } from "./passages.ts";
import { listingFactor, qualityOf } from "./quality.ts";

/** A segment's content, of pages in the order of their URLs. */
export async function contentOf(pages: readonly StoredPage[]): Promise<Built<ContentHeader>> {
  const builder = new SegmentBuilder(pages.length);
  for (const page of pages) builder.add(await toIndexDocument(page));
  return builder.finish(TUNING);
}

export async function toIndexDocument({ id, url, document, template, listedDate }: StoredPage): Promise<IndexDocument> {
  const stored = new StoredDocument(document, template);
  const { head } = stored;
  const entries = [...stored.entries()];
  const blocks = entries.map(([, block]) => block);
  const language = stemLanguage(head.language);
  await loadStemmers([language]);
  const traits = traitsOf(url, head, blocks);
  return {
    key: url,
    id,
    language,
    date: head.date ?? listedDate,
    quality: qualityOf(head, blocks),
    passages: passagesOf(url, head, entries),
    keywords: keywordsOf({ url, base: traits.base, head, blocks, images: stored.images() }),
    payload: encodeTraits(traits, url),
  };
}

function traitsOf(
  url: string,
  { title, language, canonical, translationOf }: DocumentHead,
  blocks: readonly Block[],
): PageTraits {
  return {
    titleHash: hashText(title),
    subjectHash: hashText(withoutVersions(title)),
    language,
    canonical: canonical ?? "",
    base: variantOf(translationOf ?? url).base,
    hasHreflang: translationOf !== undefined,
    isDigest: isDigestPage(url, title),
    listing: listingFactor(blocks),
  };
}

export function isDigestPage(url: string, title: string): boolean {
  const [file = "", folder = ""] = unescaped(pathOf(url))
    .replace(/(?:\/index)?\.\w+$|\/$/, "")
    .split("/")
    .reverse();
  return isDigest(titleParts(title)[0], folder, file);
}
