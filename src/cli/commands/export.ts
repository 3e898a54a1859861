import { basename, posix, resolve } from "node:path";
import type { Command } from "commander";
import { ItsyError } from "../../base/errors.ts";
import { counted, fileSize } from "../../base/format.ts";
import { Database } from "../../database/database.ts";
import { isCluster, locate } from "../../database/location.ts";
import type { VisitorOptions } from "../../engine.ts";
import { exportLines, type LineExport } from "../../export/lines.ts";
import type { MirrorSummary } from "../../export/mirror/mirror.ts";
import type { BundleSummary } from "../../export/static/static-bundle.ts";
import { examples, type GlobalFlags, interruption, report, settingsOf, wantsJson, withEngine } from "../context.ts";
import { print, safe, say } from "../terminal.ts";
import { addVisitorFlags } from "../visitor-flags.ts";

type FileFlags = VisitorOptions & { force?: boolean };

const LINE_EXPORTS: Record<LineExport, string> = {
  urls: "print the searchable URLs, one a line",
  pages: "print the pages as JSON Lines, which crawl reads back",
  links: "print the links as CSV: from,to,text",
  broken: "print the broken links as CSV: from,to,status",
};
const FORCE = "replace a file that is not an earlier export of this kind";
const PUBLISH_AS = "also take the restricted pages of this visitor";
const MAX_LISTED = 25;

export function addExport(program: Command): void {
  const group = program
    .command("export")
    .description(
      "print URLs, pages or links, write an archive, a mirror, a static bundle or plain tables, or fill a cluster",
    )
    .helpCommand(false)
    .addHelpText(
      "after",
      examples(
        ["itsy export pages > pages.jsonl", "crawl reads this back"],
        ["itsy export warc site.warc.gz", "and this"],
        ["itsy export mirror copy/", "to browse offline"],
        ["itsy export static public/itsy/", "to search with no server"],
      ),
    );
  for (const [what, description] of Object.entries(LINE_EXPORTS)) {
    const command = addVisitorFlags(group.command(what)).description(description);
    if (what === "urls") command.option("--all", "every URL that was met");
    command.action(({ all = false, ...visitor }) =>
      withEngine(command, async (engine) => {
        for await (const line of exportLines(engine.readerFor(visitor), what as LineExport, {
          all,
          json: wantsJson(command),
        }))
          await print(process.stdout.isTTY ? safe(line) : line);
      }),
    );
  }
  addVisitorFlags(group.command("warc"))
    .description("write a WARC 1.1 archive, packed if the name ends in .gz")
    .argument("<file>")
    .option("--force", FORCE)
    .action(writeWarc);
  addVisitorFlags(group.command("mirror"), PUBLISH_AS)
    .description("write a copy that browses offline; crawl with --assets first")
    .argument("<dir>")
    .option("--force", FORCE)
    .action((folder, { force, ...visitor }, command) =>
      withEngine(command, async (engine) => {
        const { exportMirror } = await import("../../export/mirror/mirror.ts");
        const summary = await exportMirror(
          await engine.publicReaderFor(visitor).captures(),
          folder,
          interruption(),
          force,
        );
        await report(command, summary, describeMirror);
      }),
    );
  addVisitorFlags(group.command("static"), PUBLISH_AS)
    .description("write the files from which a browser searches with no server")
    .argument("<dir>")
    .option(
      "--source <name>",
      "only this source, even if it is private; repeatable",
      (name, earlier: string[] = []) => [...earlier, name],
    )
    .option("--force", FORCE)
    .action(writeBundle);
  addVisitorFlags(group.command("sqlite"))
    .description("write words, their locations, links and PageRank as plain tables")
    .argument("<file>")
    .option("--force", FORCE)
    .action(writeTables);
  group
    .command("cluster")
    .description("copy everything to PostgreSQL, and index it in OpenSearch, without a new crawl")
    .requiredOption("--to <url>", "an empty database, as in postgres://user@host/itsy")
    .action(exportCluster);
}

async function exportCluster({ to }: { to: string }, command: Command): Promise<void> {
  const { location, config } = await settingsOf(command, true);
  if (!isCluster(to)) throw new ItsyError("usage", "--to takes a postgres:// URL");
  const target = locate(to, command.optsWithGlobals<GlobalFlags>().opensearch, config);
  const { moveToCluster } = await import("../../database/move.ts");
  const database = new Database({ location, config, mustExist: true, notify: say });
  const moved = await moveToCluster(database, target, interruption()).finally(() => database.close());
  const line = `${counted(moved.pages, "page")} searchable on the cluster. The file is as it was.`;
  await report(command, moved, () => line);
}

function writeWarc(file: string, { force = false, ...visitor }: FileFlags, command: Command): Promise<void> {
  return withEngine(command, async (engine) => {
    const { exportWarc } = await import("../../export/warc.ts");
    const summary = await exportWarc(engine.readerFor(visitor), { path: file, force, signal: interruption() });
    await report(command, { file, ...summary }, ({ records, leftOut }) => {
      const rest = ` Left out: ${counted(leftOut, "page")} with no stored body, which "itsy export pages" has.`;
      return `Wrote ${counted(records, "record")} to ${safe(file)}.${leftOut > 0 ? rest : ""}`;
    });
  });
}

function writeBundle(folder: string, flags: FileFlags & { source?: string[] }, command: Command): Promise<void> {
  return withEngine(command, async (engine) => {
    const { exportStatic } = await import("../../export/static/static-bundle.ts");
    const settings = { config: engine.database.config, curated: await engine.reader.searchSettings() };
    const options = { force: flags.force ?? false, signal: interruption(), ...settings };
    const summary = await exportStatic(await engine.publicReaderFor(flags).publicPages(flags.source), folder, options);
    await report(command, summary, (written) => describeBundle(written));
  });
}

function writeTables(file: string, { force = false, ...visitor }: FileFlags, command: Command): Promise<void> {
  return withEngine(command, async (engine) => {
    const { exportTables } = await import("../../export/tables.ts");
    const summary = await exportTables(engine.readerFor(visitor), { path: file, force, signal: interruption() });
    await report(command, { file, ...summary }, ({ pages, words, locations, links }) => {
      const text = `${counted(words, "word")} in ${counted(locations, "location")}`;
      return `Wrote ${counted(pages, "page")}, ${text}, and ${counted(links, "link")} to ${safe(file)}.`;
    });
  });
}

/** `path` is the bundle's within its site, if that is known. */
export function describeBundle(
  { folder, pages, files, bytes, leftOut, loggedInCount, restrictedCount, unusedRules }: BundleSummary,
  path = basename(resolve(folder)),
): string {
  const lines = [
    `${counted(pages, "page")} searchable from ${folder}, in ${counted(files, "file")} (${fileSize(bytes)}).`,
    ...leftOut.map(({ name, reason }) => `Left out ${name}, as ${reason}. A bundle is public; --source publishes it.`),
    loggedInCount > 0 && `Left out ${counted(loggedInCount, "page")} whose stored text was fetched with credentials.`,
    restrictedCount > 0 && `Left out ${counted(restrictedCount, "restricted page")}.`,
    unusedRules.length > 0 && `No page is named by these pins and boosts: ${unusedRules.join(", ")}`,
    `Add this to each page: <script src="${posix.join("/", path, "widget.js")}" defer></script>`,
  ];
  return safe(lines.filter(Boolean).join("\n"));
}

export function describeMirror({ files, bytes, start, missing, unfetched, restrictedCount }: MirrorSummary): string {
  const lines = [`Mirrored ${counted(files, "file")} (${fileSize(bytes)}). Open ${start[0]}`];
  if (restrictedCount > 0)
    lines.push(`Left out ${counted(restrictedCount, "restricted page")}; "itsy export mirror --as" takes a visitor's.`);
  if (unfetched > 0) lines.push(`It lacks ${counted(unfetched, "asset")}; crawl with --assets, and export again.`);
  if (missing.length > 0) lines.push(`Could not get ${counted(missing.length, "URL")}:`);
  for (const { url, reason, detail } of missing.slice(0, MAX_LISTED)) lines.push(`  ${url} (${detail || reason})`);
  if (missing.length > MAX_LISTED) lines.push("  … --json lists them all.");
  return safe(lines.join("\n"));
}
