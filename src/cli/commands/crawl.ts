import type { Command } from "commander";
import type { CrawlOptions, CrawlSummary } from "../../engine/crawl-types.ts";
import { EXIT, examples, Interrupted, interruption, repeated, report, wholeNumber, withEngine } from "../context.ts";
import { ProgressView } from "../progress.ts";
import { byReason, counted, grouped, say } from "../terminal.ts";

export function addCrawl(program: Command): void {
  program
    .command("crawl")
    .summary("crawl sources into the database, or resume or refresh them")
    .description("Crawl sources into the database. Run it again to resume or refresh. A source remembers its flags.")
    .argument("[source...]", "a URL, a domain, a feed, a sitemap or a .jsonl file (default: every known source)")
    .option("--seeds <file>", "read sources from a file, one a line or OPML", repeated)
    .optionsGroup("What to take:")
    .option("--scope <scope>", "path, host, domain or web (default: path)", (scope) => scope.toLowerCase())
    .option("--include <glob>", "take only URLs that match; repeatable", repeated)
    .option("--exclude <glob>", "leave out URLs that match; repeatable", repeated)
    .option("--max-pages <n>", "the most pages that a source holds (default: 1,000 in web scope)", wholeNumber)
    .option("--max-depth <n>", "the most links away from the seed", wholeNumber)
    .option("--max-age <time>", "skip pages fetched more recently than this, such as 7d")
    .option("--allow-private", "follow links to private addresses that no seed names")
    .option("--ignore-robots", "ignore robots.txt and robots tags, on a site of your own")
    .optionsGroup("How to fetch:")
    .option("--delay <ms>", "the least gap between requests to a host (default: 250; 0 for loopback)", wholeNumber)
    .option("--concurrency <n>", "requests in flight in all (default: 64)", wholeNumber)
    .option("--per-host <n>", "requests in flight to a host with no delay (default: 8)", wholeNumber)
    .option("--timeout <ms>", "for one whole response (default: 30000)", wholeNumber)
    .option("--retries <n>", "after the first try (default: 2)", wholeNumber)
    .option("--max-bytes <n>", "for one body, unpacked (default: 32 MiB)", wholeNumber)
    .option("--header <header>", "'Name: value' for the seed's origin; repeatable; the value is never stored", repeated)
    .option("--cookies <file>", "a Netscape cookie file for the seed's origin")
    .option("--user-agent <text>", "the User-Agent header")
    .option("--render", "run each page's scripts in Chromium")
    .optionsGroup("How to index:")
    .option("--name <name>", "what hits and source: call it")
    .option("--language <tag>", "for pages that state none and whose text does not tell (default: en)")
    .option("--content <selector>", "a CSS selector for the main content")
    .option("--ignore <selector>", "a CSS selector for what is not content; repeatable", repeated)
    .option("--force", "allow a refresh that removes or overwrites much of a source")
    .option("--reset", "forget the flags that the source remembers")
    .addHelpText(
      "after",
      examples(
        ["itsy crawl https://example.com/docs/", "all under /docs/"],
        ["itsy crawl example.com --exclude '/blog/**'", "a site, less its blog"],
        ["itsy crawl --seeds blogs.opml --max-age 30d", "many feeds"],
        ["itsy crawl", "resume or refresh everything"],
      ),
    )
    .action(crawl);
}

async function crawl(sources: string[], flags: CrawlOptions, command: Command): Promise<void> {
  const view = new ProgressView();
  const options: CrawlOptions = {
    ...flags,
    signal: interruption(),
    onProgress: (progress) => {
      view.latest = progress;
    },
    onNotice: (message) => view.notice(message),
  };
  let summary: CrawlSummary;
  try {
    summary = await withEngine(command, (engine) => engine.crawl(sources, options)).finally(() => view.stop());
  } catch (error) {
    if (error instanceof Interrupted)
      say(`Stopped with ${counted(view.latest?.pages ?? 0, "page")} searchable. Run the same command to carry on.`);
    throw error;
  }
  const failures = summary.sources.filter(({ error }) => error !== null);
  for (const { name, error } of failures) say(`itsy: ${error?.includes(name) ? "" : `${name}: `}${error}`);
  process.exitCode =
    failures.length === 0 ? EXIT.done : failures.length < summary.sources.length ? EXIT.partial : EXIT.failed;
  if (command.optsWithGlobals().json || summary.pages > 0) await report(command, summary, describe);
}

function describe({ pages, added, updated, unchanged, removed, failed, skipped, seconds }: CrawlSummary): string {
  const changes = Object.entries({ added, updated, unchanged, removed }).filter(([, count]) => count > 0);
  return [
    `${counted(pages, "page")} searchable: ${byReason(Object.fromEntries(changes)) || "nothing changed"} in ${seconds.toFixed(1)} s.`,
    ...(Object.keys(skipped).length > 0 ? [`Skipped: ${byReason(skipped)}. "itsy why URL" explains any one.`] : []),
    ...(failed > 0
      ? [`Failed: ${grouped(failed)}. "itsy status" has the causes, and "itsy export broken" the links.`]
      : []),
  ].join("\n");
}
