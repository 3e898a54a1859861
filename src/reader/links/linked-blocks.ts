import { readFile } from "node:fs/promises";
import { decompressResponse } from "../../document/body.ts";
import type { Block } from "../../document/document.ts";
import { INVISIBLE } from "../../document/link-flags.ts";
import type { LinkedBlock } from "../../document/link-spans.ts";
import { decodeLinkTexts } from "../../document/links.ts";
import { oneLine } from "../../document/plain-text.ts";
import type { HtmlResponse } from "../../formats/html/source.ts";
import { localFileOf } from "../../sources/lookup.ts";
import type { Page } from "../../storage/pages.ts";
import type { Store } from "../../storage/store.ts";
import { isWebUrl } from "../../url/normalize.ts";
import type { IdTest } from "../page-filter.ts";
import { AnchorTextMatcher } from "./anchor-text.ts";
import { spansInMarkup } from "./markup.ts";

/** A page's blocks with their links. The stored links say which targets there are, and the markup where they stand. */
export async function withLinks(
  store: Store,
  isShown: IdTest,
  page: Page,
  blocks: readonly Block[],
): Promise<LinkedBlock[]> {
  const { targets = [], flags = [], texts } = (await store.analysis.linksFrom(page.url)) ?? {};
  const urls = await store.analysis.urlsOf(targets);
  const isBlocked = await store.blocks.urlTest();
  const indexed = new Set(await store.pages.urlsAmong(targets.filter((id, i) => !isWebUrl(urls[i]) && isShown(id))));
  const shown = new Set(
    urls.filter((url, i) => !(flags[i] & INVISIBLE) && (isWebUrl(url) || indexed.has(url)) && !isBlocked(url)),
  );

  const markup = page.type === "html" ? await markupOf(store, page.url) : null;
  const spans = markup ? spansInMarkup(markup, blocks, (url) => shown.has(url)) : [];
  const matcher = new AnchorTextMatcher();
  if (texts && urls.length > 0 && blocks.some((_, i) => spans[i] === undefined))
    for (const [i, ofTarget] of decodeLinkTexts(texts).entries())
      for (const [text, inBoilerplate] of ofTarget)
        if (!inBoilerplate) matcher.add(text, shown.has(urls[i]) ? urls[i] : null);

  return blocks.map((block, i) => {
    if (block.kind === "code" || block.text !== oneLine(block.text)) return block;
    return { ...block, links: spans[i] ?? (shown.size > 0 ? matcher.place(block.text) : []) };
  });
}

/** Null for a record, and for a file that has gone or cannot be read. */
async function markupOf(store: Store, url: string): Promise<HtmlResponse | null> {
  const response = await store.pages.response(url);
  if (response) return { url, headers: response.headers, ...decompressResponse(response) };
  const file = await localFileOf(store, url);
  const body = file && (await readFile(file.path).catch(() => null));
  return body && { url, headers: { "content-type": file.mediaType }, body };
}
