// Scans are read after all else is searchable.
import { refuseUsage } from "../../base/errors.ts";
import { storedOptions } from "../../sources/remembered-options.ts";
import type { Backend } from "../backend.ts";
import type { ScanSummary } from "../progress.ts";
import type { ScanRun } from "./scan-reader.ts";

/** Reads the scans of these sources. Undefined if none is unread. The caller holds the crawl lock. */
export async function readScans(
  backend: Backend,
  sources: readonly number[],
  run: ScanRun,
): Promise<ScanSummary | undefined> {
  const { store, indexer } = backend;
  const waiting = await store.scans.waiting(sources);
  if (waiting.length === 0) return unreadScansOf(backend, sources);
  const withSecrets = (await store.sources.list()).flatMap((source) =>
    storedOptions(source).secrets ? source.id : [],
  );
  const unscreened = new Set((await store.scans.waiting(withSecrets)).map(({ id }) => id));
  const reader = new (await import("./scan-reader.ts")).ScanReader(backend, run, unscreened);
  await reader.readAll(waiting);
  await indexer.analyse({ signal: run.signal });
  const { read, failed, recognised, errors } = reader;
  const counts = await store.scans.countUnread(sources);
  return { read, failed, ...counts, pages: recognised, error: [...errors].join("; ") || null };
}

export async function unreadScansOf({ store }: Backend, sources: readonly number[]): Promise<ScanSummary | undefined> {
  const counts = await store.scans.countUnread(sources);
  return counts.unread === 0 ? undefined : { read: 0, failed: 0, ...counts, pages: 0, error: null };
}

/** Refuses languages that cannot be read, before a source remembers them. */
export async function checkOcr(languages: string, signal: AbortSignal): Promise<void> {
  const { OcrUnavailable } = await import("../../formats/ocr/programs.ts");
  const { Tesseract } = await import("../../formats/ocr/tesseract.ts");
  await Tesseract.open(languages, signal).catch((error) =>
    error instanceof OcrUnavailable ? refuseUsage(error.message) : Promise.reject(error),
  );
}
