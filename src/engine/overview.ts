import type { Source } from "../store/sources.ts";
import type { Store } from "../store/store.ts";
import { toPage } from "./pages.ts";

/** What is cheap enough to ask of a database again and again. */
export interface Overview {
  pages: number;
  /** Less those that have left the configuration file. */
  sources: Source[];
  blocked: string[];
  /** Whether any process is crawling. */
  isCrawling: boolean;
}

export interface NotablePages {
  failures: { url: string; reason: string; detail: string }[];
  bestLinked: { url: string; title: string; rank: number }[];
}

export async function overviewOf(store: Store): Promise<Overview> {
  const sources = (await store.sources.list()).filter(({ isUnlisted }) => !isUnlisted);
  const isUnfinished = sources.some(({ startedAt, finishedAt }) => startedAt !== null && finishedAt === null);
  return {
    pages: await store.pages.count(),
    sources,
    blocked: await store.pages.blockedPatterns(),
    isCrawling: isUnfinished && (await store.isLocked()),
  };
}

export async function notablePagesOf(store: Store, limit: number): Promise<NotablePages> {
  const bestLinked: NotablePages["bestLinked"] = [];
  for (const url of await store.reports.bestLinked(limit)) {
    const page = await store.pages.get(url);
    if (page) bestLinked.push({ url, title: toPage(page).title, rank: page.rank });
  }
  return { failures: await store.reports.failed(limit), bestLinked };
}
