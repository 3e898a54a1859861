import { readFile } from "node:fs/promises";
import { decompressBody } from "../../document/body.ts";
import { contentHash } from "../../document/content-hash.ts";
import { readMember } from "../../sources/containers/open-member.ts";
import { SAFE_READ_FLAGS } from "../../sources/folder/paths.ts";
import { localFileOf } from "../../sources/lookup.ts";
import type { UnreadScan } from "../../storage/scans.ts";
import type { Store } from "../../storage/store.ts";

/** Null if the file has gone or changed, which its next crawl sees to. */
export async function bytesOfScan(store: Store, { url, hash }: UnreadScan): Promise<Buffer | null> {
  const bytes = await presentBytes(store, url).catch(() => null);
  return bytes && contentHash(bytes) === hash ? bytes : null;
}

async function presentBytes(store: Store, url: string): Promise<Buffer | null> {
  const response = await store.pages.response(url);
  if (response) return decompressBody(response.body);
  const file = await localFileOf(store, url);
  return file ? readFile(file.path, { flag: SAFE_READ_FLAGS }) : readMember(store, url);
}
