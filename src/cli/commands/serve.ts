import type { Command } from "commander";
import type { ModelOptions } from "../../answer/types.ts";
import { messageOf } from "../../base/errors.ts";
import { Engine } from "../../engine/engine.ts";
import type { ServeOptions } from "../../engine/serve-options.ts";
import type { CrawlOrder } from "../../server/jobs/tasks.ts";
import type { ServeSetup } from "../../server/serve.ts";
import {
  EXIT,
  examples,
  type GlobalFlags,
  interruption,
  repeated,
  settingsOf,
  wantsJson,
  wholeNumber,
} from "../context.ts";
import { addCrawlFlags } from "../crawl-flags.ts";
import { addModelFlags } from "../model-flags.ts";
import { ProgressView } from "../progress.ts";
import { print, printJson, say, stylesFor } from "../terminal.ts";
import { describeCrawl } from "./crawl.ts";

export function addServe(program: Command): void {
  const command = program
    .command("serve")
    .summary("serve a search page and an API, and crawl any sources meanwhile")
    .description(
      "Serve a search page and an API, and crawl any sources meanwhile. ITSY_ADMIN_TOKEN opens /admin. With ITSY_ACCESS_TOKEN set, only its holders get in.",
    )
    .argument("[source...]", "as for crawl")
    .optionsGroup("How to serve:")
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--port <n>", "0 picks a free one (default: 8080)", wholeNumber)
    .option("--public", "let anyone in, on an address other than loopback")
    .option("--public-url <url>", "where visitors reach it behind a proxy, with any path prefix")
    .option("--allow-host <name>", "another name that it answers to; repeatable", repeated)
    .option("--trust-proxy <address>", "believe X-Forwarded-For from this address or range; repeatable", repeated)
    .option(
      "--cors <origin>",
      "a site that may use the widget and the API, or * to let any site search; repeatable",
      repeated,
    )
    .option("--rate-limit <n>", "requests a minute for each client; 0 is off (default: 600)", wholeNumber)
    .option("--refresh <time>", "crawl all sources again this often, such as 24h")
    .option("--title <text>", "the page's name")
    .option("--color <colour>", "the page's colour, such as '#0f766e'")
    .option("--no-analytics", "record no searches")
    .option("--keep-searches <time>", "how long searches are kept (default: 396d, which is 13 months)")
    .optionsGroup("How to answer questions:")
    .option("--ask-limit <n>", "questions a minute for each client; 0 is off (default: 20)", wholeNumber);
  addModelFlags(command).optionsGroup("What to crawl:");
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
  const [{ serve }, { toSettings }, { toCrawlRequest }, { checkOptions }, { SERVE_RULES }, { MODEL_RULES }] =
    await Promise.all([
      import("../../server/serve.ts"),
      import("../../server/settings.ts"),
      import("../../engine/crawl-request.ts"),
      import("../../crawl/options.ts"),
      import("../../engine/serve-options.ts"),
      import("../../answer/options.ts"),
    ]);
  const { location, config } = await settingsOf(command);
  const own = checkOptions<ServeOptions>({ ...flags, analytics: flags.analytics ? undefined : false }, SERVE_RULES);
  const model = { ...config?.ask, ...checkOptions<ModelOptions>(flags, MODEL_RULES) };
  const settings = toSettings({ ...config?.serve, ...own }, model, process.env);
  const given = {
    sources,
    flags: Object.fromEntries(Object.entries(flags).filter(([name]) => !(name in SERVE_RULES || name in MODEL_RULES))),
  };
  // A mistake in a source is heard of now, and not once the server is up.
  const engine = new Engine(location, config, false);
  const known = await engine.overview().finally(() => engine.close());
  await toCrawlRequest(
    sources,
    given.flags,
    config,
    known.sources.map(({ seed }) => seed),
  );
  const listener = listenerFor(command, settings.publicUrl?.href);
  await serve({ location, config, settings, given, listener, signal }).finally(listener.stop);
}

function listenerFor(command: Command, publicUrl: string | undefined): ServeSetup["listener"] & { stop(): void } {
  const view = new ProgressView();
  return {
    async onListening(url, isEmpty) {
      const { link } = stylesFor(process.stdout);
      await (wantsJson(command)
        ? printJson({ url })
        : print(`The search is at ${link(`${url}/`)}${publicUrl ? `, for ${publicUrl}` : ""}`));
      if (isEmpty) view.notice('Nothing is indexed yet. Name a site, as in "itsy serve https://example.com/docs/".');
    },
    onProgress(progress) {
      view.latest = progress;
    },
    onNotice: (message) => view.notice(message),
    onEnd({ summary, error }) {
      view.latest = undefined;
      if (error !== null) view.notice(`itsy: the crawl failed: ${error}`);
      for (const source of summary?.sources ?? [])
        if (source.error !== null) view.notice(`itsy: ${source.name}: ${source.error}`);
      for (const line of summary ? describeCrawl(summary).split("\n") : []) view.notice(line);
    },
    onError(error) {
      say(`itsy: ${messageOf(error)}`);
      if (command.optsWithGlobals<GlobalFlags>().verbose) console.error(error);
    },
    stop: () => view.stop(),
  };
}
