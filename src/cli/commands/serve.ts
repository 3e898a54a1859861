import type { Command } from "commander";
import { messageOf } from "../../base/errors.ts";
import type { ServeOptions } from "../../config/option-types.ts";
import { checkOptions, MODEL_OPTIONS, SERVE_OPTIONS, SIGN_IN_OPTIONS } from "../../config/options.ts";
import { Engine } from "../../engine.ts";
import { toCrawlRequest } from "../../ingest/crawl-request.ts";
import { rememberReaders } from "../../ingest/remembered-rules.ts";
import type { CrawlOrder } from "../../server/jobs/tasks.ts";
import type { ServeSetup } from "../../server/serve.ts";
import { checkFilePermissions, settingsFrom } from "../../server/settings.ts";
import { EXIT, examples, type GlobalFlags, interruption, report, settingsOf, withEngine } from "../context.ts";
import { addCrawlFlags, addFlags } from "../flags.ts";
import { ProgressView } from "../progress.ts";
import { say, stylesFor } from "../terminal.ts";
import { describeCrawl } from "./crawl.ts";

export function addServe(program: Command): void {
  const command = program
    .command("serve")
    .summary("serve a search page and an API, and crawl any sources meanwhile")
    .description(
      "Serve a search page and an API, and crawl any sources meanwhile. ITSY_ADMIN_TOKEN opens /admin. With ITSY_ACCESS_TOKEN set, only its holders get in.",
    )
    .argument("[source...]", "as for crawl");
  const general = Object.entries(SERVE_OPTIONS).filter(([name]) => !(name in SIGN_IN_OPTIONS));
  addFlags(command, "How to serve:", Object.fromEntries(general));
  command.option("--no-file-permissions", "show them whatever their permissions on disk");
  addFlags(command, "Who gets in:", SIGN_IN_OPTIONS);
  addFlags(command, "How a model answers:", MODEL_OPTIONS);
  addCrawlFlags(command)
    .addHelpText(
      "after",
      examples(
        ["itsy serve https://docs.example.com/", "crawl it, and search as it fills"],
        ["itsy serve --refresh 24h", "what is there, crawled again daily"],
        ["itsy serve --cors https://docs.example.com", "for the widget on that site"],
      ),
    )
    .action(run);
}

async function run(sources: string[], flags: ServeOptions & CrawlOrder["flags"], command: Command): Promise<void> {
  const signal = interruption();
  // SIGTERM is how a service is meant to be stopped, and is no failure.
  process.once("SIGINT", () => (process.exitCode = EXIT.interrupted));
  const reloads = new EventTarget();
  process.on("SIGHUP", () => reloads.dispatchEvent(new Event("reload")));
  const { serve } = await import("../../server/serve.ts");
  const { location, config, defaultConfig } = await settingsOf(command);
  const own = checkOptions({ ...flags, analytics: flags.analytics ? undefined : false }, SERVE_OPTIONS);
  const serveFlags = { serve: own, model: checkOptions(flags, MODEL_OPTIONS) };
  const settings = settingsFrom(config, serveFlags);
  const crawlFlags = Object.entries(flags).filter(([name]) => !(name in SERVE_OPTIONS || name in MODEL_OPTIONS));
  const given = { sources, flags: Object.fromEntries(crawlFlags) };
  // A mistake in a source is reported now, and not once the server is up.
  const engine = new Engine({ location, config });
  const known = await engine.reader.overview().finally(() => engine.close());
  const {
    named,
    configured,
    flags: checked,
  } = await toCrawlRequest(sources, { ...given.flags, signal }, config, known.sources);
  checkFilePermissions(settings, [...known.sources, ...named, ...configured.map(({ seed }) => seed)], process.platform);
  // The server is up before its crawl has stored anything, and must not show the old pages meanwhile.
  const { readers } = checked;
  if (readers && known.sources.length > 0) {
    const seeds = named.map(({ seed }) => seed);
    await withEngine(command, async ({ database }) => rememberReaders(await database.openExisting(), seeds, readers));
  }
  const listener = listenerFor(command, settings.publicUrl?.href);
  await serve({
    location,
    config,
    defaultConfig,
    settings,
    flags: serveFlags,
    given,
    listener,
    signal,
    reloads,
  }).finally(listener.stop);
}

function listenerFor(command: Command, publicUrl: string | undefined): ServeSetup["listener"] & { stop(): void } {
  const view = new ProgressView();
  return {
    async onListening(url, isEmpty) {
      const { link } = stylesFor(process.stdout);
      const line = `The search is at ${link(`${url}/`)}${publicUrl ? `, for ${publicUrl}` : ""}`;
      await report(command, { url }, () => line);
      if (isEmpty) view.notice('Nothing is indexed yet. Name a site, as in "itsy serve https://example.com/docs/".');
    },
    onProgress: view.onProgress,
    onNotice: view.notice,
    onEnd({ summary, error, isStopped }) {
      view.latest = undefined;
      if (isStopped) view.notice("The crawl was stopped. The next refresh carries on from there.");
      if (error !== null) view.notice(`itsy: the crawl failed: ${error}`);
      for (const source of summary?.sources ?? [])
        if (source.error !== null) view.notice(`itsy: ${source.name}: ${source.error}`);
      if (summary?.embedding?.error) view.notice(`itsy: ${summary.embedding.error}`);
      for (const line of summary ? describeCrawl(summary).split("\n") : []) view.notice(line);
    },
    onError(error) {
      say(`itsy: ${messageOf(error)}`);
      if (command.optsWithGlobals<GlobalFlags>().verbose) console.error(error);
    },
    stop: () => view.stop(),
  };
}
