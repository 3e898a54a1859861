import type { Command } from "commander";
import { counted } from "../../base/format.ts";
import type { EmbedOptions } from "../../config/option-types.ts";
import type { EmbeddingProgress } from "../../indexing/embedder.ts";
import { indexMissed } from "../../ingest/edits.ts";
import { EXIT, examples, interruption, report, settingsOf, wantsJson, withEngine } from "../context.ts";
import { addEmbedFlags } from "../flags.ts";
import { ProgressView } from "../progress.ts";
import { print, printJson, safe, say } from "../terminal.ts";
import { describeEmbedded, reportEmbeddingError } from "./crawl.ts";

export function addManagement(program: Command): void {
  program
    .command("remove")
    .description("forget a source, and the pages that only it holds")
    .argument("<source>", "its seed or its name")
    .addHelpText("after", examples(["itsy remove https://example.com/blog/", "by its seed"]))
    .action((source, _, command) =>
      withEngine(command, async (engine) => {
        const result = await engine.remove(source);
        await report(command, result, ({ name, removed }) => `Removed ${safe(name)} and ${counted(removed, "page")}.`);
      }),
    );
  for (const [name, description, done] of [
    ["block", "take pages out of every result and export, and keep them out", "hidden"],
    ["unblock", "lift a block", "searchable again"],
  ] as const) {
    program
      .command(name)
      .description(description)
      .argument("<url|glob...>")
      .addHelpText(
        "after",
        examples(
          [`itsy ${name} https://example.com/pay`, "one page"],
          [`itsy ${name} '/private/**'`, "a folder, on any host"],
        ),
      )
      .action((patterns, _, command) =>
        withEngine(command, async (engine) =>
          report(command, { pages: await engine[name](patterns) }, ({ pages }) => `${counted(pages, "page")} ${done}.`),
        ),
      );
  }
  addUpkeep(program);
}

async function reindex({ missed, ...flags }: EmbedOptions & { missed?: boolean }, command: Command): Promise<void> {
  const view = new ProgressView();
  const options = {
    ...flags,
    signal: interruption(),
    onNotice: view.notice,
    onProgress: (embedding: EmbeddingProgress) =>
      view.onProgress({ phase: "embedding", fetched: 0, queued: 0, failed: 0, pages: 0, seconds: 0, embedding }),
  };
  const result = await withEngine(command, (engine) =>
    missed ? indexMissed(engine.database, options) : engine.reindex(options),
  ).finally(() => view.stop());
  reportEmbeddingError(result.embedding);
  await report(command, result, ({ pages, embedding }) =>
    [`Indexed ${counted(pages, "page")}.`, describeEmbedded(embedding) ?? []].flat().join("\n"),
  );
}

function addUpkeep(program: Command): void {
  const reindexCommand = program
    .command("reindex")
    .description("rebuild the index from the stored pages, without fetching them again")
    .option("--missed", "index and embed only what has been missed");
  addEmbedFlags(reindexCommand)
    .addHelpText(
      "after",
      examples(
        ["itsy reindex", "after changing content or ignore in itsy.toml"],
        ["itsy reindex --embed", "to search by meaning too"],
      ),
    )
    .action(reindex);
  program
    .command("check")
    .description("verify the database, and exit 1 if it is damaged")
    .addHelpText("after", examples(["itsy check --db backups/monday.db", "a backup can be checked too"]))
    .action((_, command) =>
      withEngine(command, async (engine) => {
        const result = await engine.check();
        for (const problem of result.problems) say(`itsy: ${problem}`);
        process.exitCode = result.ok ? EXIT.done : EXIT.failed;
        await (wantsJson(command) ? printJson(result) : result.ok && print("No damage found."));
      }),
    );
  program
    .command("backup")
    .description("write a whole copy of the database, even during a crawl")
    .argument("<file>")
    .addHelpText("after", examples(["itsy backup backups/monday.db", "replaces an older backup of that name"]))
    .action((file, _, command) =>
      withEngine(command, async (engine) => {
        await engine.backup(file);
        await report(command, { file }, () => `Backed up to ${safe(file)}.`);
      }),
    );
  program
    .command("restore")
    .description("replace the database with a backup")
    .argument("<file>")
    .addHelpText("after", examples(["itsy restore backups/monday.db", "it is verified first"]))
    .action(async (file, _, command) => {
      const { restoreFile } = await import("../../database/restore.ts");
      await restoreFile(file, (await settingsOf(command)).location, say);
      await report(command, { file }, () => `Restored ${safe(file)}.`);
    });
}
