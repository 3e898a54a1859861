import { hashText } from "../base/hash.ts";
import { StoredDocument } from "../extract/stored-document.ts";
import type { IndexDocument } from "../index/build-content.ts";
import { keywordTerm } from "../index/terms.ts";
import { encodeLikeness, imageTerm, imageTexts, metaTerm, siteTerm } from "../search/page-facts.ts";
import type { StoredPage } from "../store/pages.ts";
import { sketchOf } from "../text/sketch.ts";
import { loadStemmers, stemLanguage } from "../text/stem.ts";
import { tokensOf } from "../text/tokens.ts";
import { hostOf } from "../url/parts.ts";
import { passagesOf } from "./passages.ts";
import { qualityOf } from "./quality.ts";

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
    sketch: sketchOf([head.title, ...blocks.map(({ text }) => text)]),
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
