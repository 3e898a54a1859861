import type { Command } from "commander";
import { ItsyError } from "../../base/errors.ts";
import { counted, grouped } from "../../base/format.ts";
import { SCHEDULE_OPTIONS } from "../../config/options.ts";
import type { Engine } from "../../engine.ts";
import type { MirrorSummary } from "../../export/mirror/mirror.ts";
import type { CrawlOptions } from "../../ingest/crawl-request.ts";
import type { CrawlSummary, EmbeddingSummary, ScanSummary } from "../../ingest/progress.ts";
import { EXIT, examples, Interrupted, interruption, report, wantsJson, withEngine } from "../context.ts";
import { addCrawlFlags, addFlags } from "../flags.ts";
import { optimiseSparingly } from "../optimisation.ts";
import { ProgressView } from "../progress.ts";
import { byReason, say } from "../terminal.ts";
import { describeMirror } from "./export.ts";

type Flags = CrawlOptions & { mirror?: string };
type Summary = CrawlSummary & { mirror?: MirrorSummary };

export function addCrawl(program: Command): void {
  addFlags(addCrawlFlags(program.command("crawl")), "When to crawl again:", SCHEDULE_OPTIONS)
    .optionsGroup("What to take:")
    .option("--mirror <dir>", "keep assets and every file in scope, and write a copy that browses offline")
    .summary("crawl sources into the database, or resume or refresh them")
    .description("Crawl sources into the database. Run it again to resume or refresh. A source remembers its flags.")
    .argument(
      "[source...]",
      "a URL, domain, feed, sitemap, folder, file, .warc[.gz] or .jsonl (default: every known source)",
    )
    .addHelpText(
      "after",
      examples(
        ["itsy crawl https://example.com/docs/", "all under /docs/"],
        ["itsy crawl example.com --exclude '/blog/**'", "a site, less its blog"],
        ["itsy crawl --seeds blogs.opml --max-age 30d", "many feeds"],
        ["itsy crawl ~/Documents --watch", "a folder, and its changes"],
        ["itsy crawl ~/Documents --ocr eng+deu", "a folder, with its scans"],
        ["itsy crawl https://example.com/ --mirror copy/", "and browse it offline"],
        ["itsy crawl https://example.com/ --embed", "and search it by meaning"],
        ["itsy crawl", "resume or refresh everything"],
      ),
    )
    .action(crawl);
}

async function crawl(sources: string[], { mirror, ...flags }: Flags, command: Command): Promise<void> {
  optimiseSparingly();
  const signal = interruption();
  const view = new ProgressView();
  let isWatching = false;
  const options: CrawlOptions = {
    ...flags,
    signal,
    onProgress: view.onProgress,
    onNotice: view.notice,
    onCrawled: (summary) => {
      isWatching = true;
      view.stop();
      void conclude(command, summary);
    },
    onChange: (changes) => say(`${new Date().toTimeString().slice(0, 8)} ${describeChanges(changes)}`),
  };
  try {
    const summary = await withEngine(command, (engine) =>
      mirror === undefined
        ? engine.crawl(sources, options)
        : crawlAndMirror(engine, sources, { ...options, signal }, mirror),
    ).finally(() => view.stop());
    await conclude(command, summary);
  } catch (error) {
    if (error instanceof Interrupted && !isWatching)
      say(`Stopped with ${counted(view.latest?.pages ?? 0, "page")} searchable. Run the same command to carry on.`);
    throw error;
  }
}

async function crawlAndMirror(
  engine: Engine,
  sources: string[],
  options: CrawlOptions & { signal: AbortSignal },
  folder: string,
): Promise<Summary> {
  if (options.watch)
    throw new ItsyError("usage", "--mirror copies sites and --watch follows folders; give one of them");
  const { exportMirror } = await import("../../export/mirror/mirror.ts");
  // A folder that cannot be written is reported now, and not after the crawl.
  (await import("../../export/mirror/output-folder.ts")).prepareFolder(folder);
  const summary = await engine.crawl(sources, { ...options, assets: true, downloads: true });
  if (summary.sources.every(({ pages, error }) => pages === 0 && error !== null) && !summary.skipped.noindex)
    return summary;
  const holdings = await engine.publicReaderFor().captures(summary.sources.map(({ name }) => name));
  return { ...summary, mirror: await exportMirror(holdings, folder, options.signal) };
}

async function conclude(command: Command, summary: Summary): Promise<void> {
  const failures = summary.sources.filter(({ error }) => error !== null);
  for (const { name, error } of failures) say(`itsy: ${error?.includes(name) ? "" : `${name}: `}${error}`);
  process.exitCode =
    failures.length === 0 ? EXIT.done : failures.length < summary.sources.length ? EXIT.partial : EXIT.failed;
  if (summary.scans?.error) {
    say(`itsy: ${summary.scans.error}. The rest is searchable, and the next crawl carries on.`);
    process.exitCode ||= EXIT.partial;
  }
  reportEmbeddingError(summary.embedding);
  if (wantsJson(command) || summary.pages > 0 || summary.mirror) await report(command, summary, describeCrawl);
}

export function reportEmbeddingError(embedding: EmbeddingSummary | undefined): void {
  if (!embedding?.error) return;
  say(`itsy: ${embedding.error}. Words are searchable, and "itsy reindex --missed" carries on.`);
  process.exitCode ||= EXIT.partial;
}

export function describeEmbedded(embedding: EmbeddingSummary | undefined): string | undefined {
  return (
    embedding &&
    `${counted(embedding.passages, "passage")} searchable by meaning: ${grouped(embedding.embedded)} newly embedded.`
  );
}

function describeScans({ read, failed, unread, needsOcr }: ScanSummary): string[] {
  const done = describeChanges({ read, failed, waiting: unread - needsOcr });
  const advice =
    'install Tesseract if you lack it ("apt install tesseract-ocr poppler-utils"), and crawl with --ocr eng';
  return [
    done && `Scans: ${done}.`,
    needsOcr > 0
      ? `Not read: ${counted(needsOcr, "scan or picture", "scans and pictures")}. For their text, ${advice}.`
      : "",
  ];
}

function describeChanges(changes: Record<string, number>): string {
  return byReason(Object.fromEntries(Object.entries(changes).filter(([, count]) => count > 0)));
}

export function describeCrawl(summary: Summary): string {
  const { pages, added, updated, unchanged, removed, failed, nameOnly, skipped, seconds, mirror } = summary;
  const changes = describeChanges({ added, updated, unchanged, removed }) || "nothing changed";
  const lines = [
    `${counted(pages, "page")} searchable: ${changes} in ${seconds.toFixed(1)} s.`,
    describeEmbedded(summary.embedding),
    ...(summary.scans ? describeScans(summary.scans) : []),
    nameOnly > 0 && `Found by name only: ${grouped(nameOnly)}. "itsy why PATH" says why.`,
    Object.keys(skipped).length > 0 && `Skipped: ${byReason(skipped)}. "itsy why URL" explains any one.`,
    failed > 0 &&
      `Failed: ${grouped(failed)}. "itsy status" says which and why, and "itsy export broken" has any links to them.`,
    mirror && describeMirror(mirror),
  ];
  return lines.filter(Boolean).join("\n");
}
