import { loadStemmers, stemLanguage } from "../analysis/stem.ts";
import { hashText } from "../base/hash.ts";
import type { DocumentHead } from "../document/document.ts";
import { StoredDocument } from "../document/stored-document.ts";
import type { Built } from "../index/blobs.ts";
import { buildContent } from "../index/build.ts";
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
  return buildContent(await toIndexDocuments(pages), TUNING);
}

/** It also loads their stemmers. */
export async function toIndexDocuments(pages: readonly StoredPage[]): Promise<IndexDocument[]> {
  const documents = pages.map(toIndexDocument);
  await loadStemmers(new Set(documents.map(({ language }) => language)));
  return documents;
}

function toIndexDocument({ id, url, document, template, listedDate }: StoredPage): IndexDocument {
  const stored = new StoredDocument(document, template);
  const { head } = stored;
  const traits = traitsOf(url, head);
  return {
    key: url,
    id,
    language: stemLanguage(head.language),
    date: head.date ?? listedDate,
    passages: passagesOf(url, head),
    blocks: stored.allBlocks,
    template: template.toSorted((a, b) => a - b),
    keywords: () => keywordsOf(url, traits.base, stored),
    judge: (measures) => ({
      quality: qualityOf(url, stored, measures),
      payload: encodeTraits({ ...traits, listing: listingFactor(measures) }, url),
    }),
  };
}

function traitsOf(
  url: string,
  { title, language, canonical, translationOf, sender, date }: DocumentHead,
): Omit<PageTraits, "listing"> {
  return {
    // A reply that quotes a message, or next month's invoice, is no copy of it.
    titleHash: hashText(sender === undefined ? title : `${title} ${sender} ${date}`),
    subjectHash: hashText(withoutVersions(title)),
    language,
    canonical: canonical ?? "",
    base: variantOf(translationOf ?? url).base,
    hasHreflang: translationOf !== undefined,
    isDigest: isDigestPage(url, title),
  };
}

export function isDigestPage(url: string, title: string): boolean {
  const [file = "", folder = ""] = unescaped(pathOf(url))
    .replace(/(?:\/index)?\.\w+$|\/$/, "")
    .split("/")
    .reverse();
  return isDigest(titleParts(title)[0], folder, file);
}
