import { hashText } from "../base/hash.ts";
import { StoredDocument } from "../extract/stored-document.ts";
import type { Built } from "../index/blobs.ts";
import { ContentBuilder } from "../index/build-content.ts";
import type { IndexDocument } from "../index/layout.ts";
import type { ContentHeader } from "../index/segment.ts";
import { keywordTerm } from "../index/terms.ts";
import { encodeLikeness, imageTerm, imageTexts, metaTerm, siteTerm } from "../search/page-facts.ts";
import { TUNING } from "../search/tuning.ts";
import type { StoredPage } from "../store/pages.ts";
import { loadStemmers, stemLanguage } from "../text/stem.ts";
import { tokensOf } from "../text/tokens.ts";
import { hostOf } from "../url/parts.ts";
import { passagesOf } from "./passages.ts";
import { qualityOf } from "./quality.ts";

/** A segment's content, of pages in the order of their URLs. */
export async function contentOf(pages: readonly StoredPage[]): Promise<Built<ContentHeader>> {
  const builder = new ContentBuilder(pages.length);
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
  const keywords = [
    keywordTerm("type", head.type),
    keywordTerm("language", head.language),
    ...(hostOf(url) === "" ? [] : [siteTerm(hostOf(url))]),
    ...Object.entries(head.meta).map(([name, value]) => metaTerm(name, value)),
    ...stored
      .images()
      .flatMap((image) => tokensOf(imageTexts(image).join(" ")).map(({ text }) => imageTerm(text, language))),
  ];
  const likeness = {
    titleHash: hashText(head.title),
    canonical: head.canonical ?? "",
  };
  return {
    key: url,
    id,
    language,
    date: head.date ?? listedDate,
    quality: qualityOf(head, blocks),
    passages: passagesOf(url, head, entries),
    keywords,
    payload: encodeLikeness(likeness, url),
  };
}
