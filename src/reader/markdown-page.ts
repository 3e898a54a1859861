import { readFile, stat } from "node:fs/promises";
import { decompressBody } from "../document/body.ts";
import { UnreadableDocumentError } from "../document/document.ts";
import { firstHeader } from "../document/headers.ts";
import { linkTarget } from "../formats/link-target.ts";
import { parseMediaType } from "../formats/media-type.ts";
import { markdownToHtml } from "../formats/text/markdown.ts";
import { linkResolverAt, localFileOf } from "../sources/lookup.ts";
import type { Store } from "../storage/store.ts";
import { isWebUrl } from "../url/normalize.ts";
import type { PageFilter } from "./page-filter.ts";

/** It is rendered while a request waits, and references can make HTML much longer than its source. */
const MAX_SOURCE_BYTES = 2 ** 20;
const MAX_HTML_LENGTH = 4 * MAX_SOURCE_BYTES;

export interface MarkdownPage {
  /** With all the raw HTML and links that its author wrote. */
  unsafeHtml: string;
  /** Whether it was read from its folder just now, and not from the store. */
  isLive: boolean;
  /** Where a link or a picture's source leads: to the web or to an indexed file, if that is not blocked. */
  targetOf(href: string): Promise<string | null>;
}

/** Null if the file has gone, may no longer be served, is too long, or is no longer text. */
export async function readMarkdownPage(store: Store, filter: PageFilter, url: string): Promise<MarkdownPage | null> {
  const response = await store.pages.response(url);
  const body = response ? Buffer.from(decompressBody(response.body)) : await bytesOnDisk(store, url);
  if (body === null || body.length > MAX_SOURCE_BYTES) return null;
  const { charset } = parseMediaType(response ? firstHeader(response.headers, "content-type") : "");
  let unsafeHtml: string;
  try {
    unsafeHtml = markdownToHtml({ url, body, charset, type: "md" });
  } catch (error) {
    if (error instanceof UnreadableDocumentError) return null;
    throw error;
  }
  if (unsafeHtml.length > MAX_HTML_LENGTH) return null;
  const [isBlocked, resolve] = [await store.blocks.urlTest(), await linkResolverAt(store, url)];
  const targetOf = async (href: string): Promise<string | null> => {
    const spelt = linkTarget(href, url, url);
    const target = spelt && resolve(spelt);
    if (!target || isBlocked(target)) return null;
    const isServed =
      isWebUrl(target) || ((await store.pages.pathsOf(target)).length > 0 && (await filter.shows(target)));
    return isServed ? target + (URL.parse(href, url)?.hash ?? "") : null;
  };
  return { unsafeHtml, isLive: !response, targetOf };
}

async function bytesOnDisk(store: Store, url: string): Promise<Buffer | null> {
  const file = await localFileOf(store, url);
  try {
    return file && (await stat(file.path)).size <= MAX_SOURCE_BYTES ? await readFile(file.path) : null;
  } catch {
    return null;
  }
}
