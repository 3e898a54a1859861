import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, posix, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import { ItsyError, refuseUsage } from "../../base/errors.ts";
import type { Config, SourceOptions } from "../../config/option-types.ts";
import { EXTRACT_OPTIONS, SCOPE_OPTIONS } from "../../config/options.ts";
import { locate } from "../../database/location.ts";
import { Engine } from "../../engine.ts";
import { isWithin, locateSite } from "../../export/static/built-site.ts";
import { exportStatic } from "../../export/static/static-bundle.ts";
import { isFolder } from "../../sources/folder/paths.ts";
import { pathOf } from "../../url/parts.ts";
import { configOf, EXIT, examples, interruption, report } from "../context.ts";
import { addFlags } from "../flags.ts";
import { ProgressView } from "../progress.ts";
import { say } from "../terminal.ts";
import { describeBundle } from "./export.ts";

type Flags = SourceOptions & { out?: string; force?: boolean };

/** Generators also copy each page's source, and write it again as text for machines. Those would be hits twice. */
const PAGES = ["html", "htm", "xhtml", "pdf", "docx", "xlsx", "pptx", "odt", "epub"].map((type) => `*.${type}`);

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
  const { baseUrl } = options;
  const site = baseUrl === undefined || /^\/(?!\/)/.test(baseUrl) ? await locateSite(folder, out, baseUrl) : undefined;
  if (baseUrl === undefined && !isWithin(out, folder))
    say(`Links will take ${out} to be served one folder below the site's top. If it is not, give --base-url.`);
  const address = site?.indexedAs ?? baseUrl ?? "";
  const pathInSite = isWithin(out, folder) ? relative(folder, out).replaceAll(sep, "/") : basename(out);
  const ownFiles = ["data/*.bin", "index.bin", "LICENSES.txt"].map((name) => posix.join("/", pathInSite, name));

  const signal = interruption();
  const view = new ProgressView();
  const summary = await withScratchEngine(config, async (engine) => {
    const exclude = [options.exclude ?? [], ownFiles].flat();
    const crawling = { include: PAGES, ...options, exclude, baseUrl: address, signal, onProgress: view.onProgress };
    const { pages, failed } = await engine.crawl([resolve(folder)], crawling);
    if (failed > 0) await reportFailures(engine, view);
    if (pages === 0)
      throw new ItsyError("input", `${folder} has no page to index; build the site first, or check --include`);
    const selection = await engine.reader.publicPages();
    // A file's time is that of the build, and says nothing of its page.
    for (const page of selection.pages) page.listedDate = null;
    return exportStatic(selection, out, { force, signal, config, site });
  }).finally(() => view.stop());
  await report(command, summary, (written) =>
    describeBundle(written, posix.join(new URL(address).pathname, pathInSite)),
  );
}

/** The options of the `[[source]]` that has this folder as its seed, if there is one. */
function configuredFor(folder: string, config: Config | undefined): SourceOptions | undefined {
  return config?.sources.find(({ seed }) => resolve(config.folder, seed) === resolve(folder))?.options;
}

async function withScratchEngine<Result>(
  config: Config | undefined,
  work: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  const scratch = await mkdtemp(join(tmpdir(), "itsy-static-"));
  // The file's sources and models are for its own database.
  const own = config && { ...config, sources: [], embedding: {} };
  const engine = new Engine({ location: locate(join(scratch, "site.db"), undefined, undefined), config: own });
  try {
    return await work(engine);
  } finally {
    await engine.close();
    await rm(scratch, { recursive: true, force: true });
  }
}

/** There is no database left to ask afterwards. */
async function reportFailures(engine: Engine, view: ProgressView): Promise<void> {
  for (const { url, reason, detail } of (await engine.status()).failures)
    view.notice(`Left out ${pathOf(url)}: ${detail || reason}`);
  process.exitCode = EXIT.partial;
}
