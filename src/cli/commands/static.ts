import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import { ItsyError, refuseUsage } from "../../base/errors.ts";
import type { Config, SourceOptions } from "../../config/option-types.ts";
import { EXTRACT_OPTIONS, SCOPE_OPTIONS } from "../../config/options.ts";
import { locate } from "../../database/location.ts";
import { Engine } from "../../engine.ts";
import { locateSite } from "../../export/static/built-site.ts";
import { exportStatic } from "../../export/static/static-bundle.ts";
import type { CrawlSummary } from "../../ingest/progress.ts";
import { isFolder } from "../../sources/folder/paths.ts";
import { pathOf } from "../../url/parts.ts";
import { configOf, EXIT, examples, type GlobalFlags, interruption, report } from "../context.ts";
import { addFlags } from "../flags.ts";
import { ProgressView } from "../progress.ts";
import { byReason, say } from "../terminal.ts";
import { describeBundle } from "./export.ts";

type Flags = SourceOptions & { out?: string; force?: boolean };

/** Generators also copy each page's source, and write it again as text for machines. Those would be hits twice. */
const PAGE_TYPES = ["html", "htm", "xhtml", "pdf", "docx", "xlsx", "pptx", "odt", "epub"];
const PAGE_ENDINGS = ["/", ...PAGE_TYPES.flatMap((type) => [`.${type}`, `.${type.toUpperCase()}`])];
/** A file that is skipped for one of these was never meant to be a hit. */
const EXPECTED_SKIPS = ["excluded", "unsupported-type", "redirect"];

export function addStatic(program: Command): void {
  const { include, exclude } = SCOPE_OPTIONS;
  const command = program
    .command("static")
    .summary("make a built site searchable with no server")
    .description("Index a built site, and write the files from which a browser searches it. It leaves no database.")
    .argument("<folder>", "the site, as it will be deployed")
    .option("--out <dir>", "where to write the bundle (default: itsy/ in the folder)")
    .option("--base-url <url>", "the site's address or path (default: links are relative to the bundle)")
    .option("--force", "replace files that are no part of an earlier bundle");
  addFlags(command, "What to take (default: web pages, PDF and Office files):", { include, exclude });
  addFlags(command, "How to index:", EXTRACT_OPTIONS)
    .addHelpText(
      "after",
      examples(
        ["itsy static public/", 'then add <script src="/itsy/widget.js" defer></script>'],
        ["itsy static site/ --exclude '/tags/**'", "less some pages"],
      ),
    )
    .action(buildBundle);
}

async function buildBundle(folder: string, flags: Flags, command: Command): Promise<void> {
  if (!isFolder(folder))
    refuseUsage(`${folder} is not a folder; build the site first, and name the folder that it is in`);
  const config = await configOf(command);
  const { out = join(folder, "itsy"), force = false, ...options } = { ...configuredFor(folder, config), ...flags };
  if (command.optsWithGlobals<GlobalFlags>().db)
    say('It reads no database; "itsy export static" does, and keeps its blocks.');
  const { baseUrl } = options;
  const within = pathWithin(folder, out);
  if (baseUrl === undefined && within === null)
    say(`Links will take ${out} to be served one folder below the site's top. If it is not, give --base-url.`);
  const bundlePath = within ?? basename(out);
  const isRelative = baseUrl === undefined || /^\/(?!\/)/.test(baseUrl);
  const site = isRelative ? await locateSite(folder, bundlePath, baseUrl) : undefined;
  const address = site?.builtFor ?? baseUrl ?? "";

  const signal = interruption();
  const view = new ProgressView();
  const summary = await withScratchEngine(config, async (engine) => {
    // All that the folder has is deployed, whatever git ignores and whatever a page quotes.
    const taking = { include: pageGlobsOf(options.include), noIgnore: true, secrets: true, baseUrl: address };
    const crawled = await engine.crawl([resolve(folder)], {
      ...options,
      ...taking,
      signal,
      onProgress: view.onProgress,
    });
    await reportMissing(engine, crawled, view);
    if (crawled.pages === 0)
      throw new ItsyError("input", `${folder} has no page to index; build the site first, or check --include`);
    const selection = await engine.publicReaderFor().publicPages();
    // A file's time is that of the build, and says nothing of its page.
    for (const page of selection.pages) page.listedDate = null;
    return exportStatic(selection, out, { force, signal, config, site });
  }).finally(() => view.stop());
  const tagPath = posix.join(new URL(address).pathname, bundlePath.replaceAll(sep, "/"));
  await report(command, summary, (written) => describeBundle(written, tagPath));
}

/** Null if `path` lies outside. Links are followed, as far as the path exists. */
function pathWithin(folder: string, path: string): string | null {
  const real = (one: string): string => (existsSync(one) ? realpathSync(one) : join(real(dirname(one)), basename(one)));
  const way = relative(real(resolve(folder)), real(resolve(path)));
  return way.split(sep)[0] === ".." || isAbsolute(way) ? null : way;
}

/** A glob that leaves the end of a name open takes only pages. */
function pageGlobsOf(globs: string | readonly string[] = "*"): string[] {
  return [globs].flat().flatMap((glob) => (glob.endsWith("*") ? PAGE_ENDINGS.map((ending) => glob + ending) : glob));
}

/** The options of the `[[source]]` that has this folder as its seed, if there is one. */
function configuredFor(folder: string, config: Config | undefined): SourceOptions | undefined {
  return config?.sources.find(({ seed }) => resolve(config.folder, seed) === resolve(folder))?.options;
}

async function withScratchEngine<Result>(
  config: Config | undefined,
  work: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  const scratch = mkdtempSync(join(tmpdir(), "itsy-static-"));
  // A second Ctrl-C ends the process at once.
  process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));
  // The file's sources and models are for its own database.
  const own = config && { ...config, sources: [], embedding: {} };
  const engine = new Engine({
    location: locate(join(scratch, "site.db"), undefined, undefined),
    config: own,
    notify: say,
  });
  return work(engine).finally(() => engine.close());
}

/** There is no database left to ask afterwards. */
async function reportMissing(engine: Engine, { failed, skipped }: CrawlSummary, view: ProgressView): Promise<void> {
  const unexpected = Object.entries(skipped).filter(([reason]) => !EXPECTED_SKIPS.includes(reason));
  if (unexpected.length > 0)
    view.notice(`Skipped: ${byReason(Object.fromEntries(unexpected))}. Hidden files and symbolic links are not read.`);
  if (failed === 0) return;
  for (const { url, reason, detail } of (await engine.status()).failures)
    view.notice(`Left out ${pathOf(url)}: ${detail || reason}`);
  process.exitCode = EXIT.partial;
}
