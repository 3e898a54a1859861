#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { packageVersion } from "../base/built-files.ts";
import { codeOf, ItsyError, messageOf } from "../base/errors.ts";
import { limitHeapGrowth } from "../base/heap-growth.ts";
import { addAsk } from "./commands/ask.ts";
import { addCrawl } from "./commands/crawl.ts";
import { addExport } from "./commands/export.ts";
import { addInspection } from "./commands/inspect.ts";
import { addManagement } from "./commands/manage.ts";
import { addMcp } from "./commands/mcp.ts";
import { addReport } from "./commands/report.ts";
import { addSearch } from "./commands/search.ts";
import { addServe } from "./commands/serve.ts";
import { EXIT, examples, type GlobalFlags, Interrupted } from "./context.ts";
import { say } from "./terminal.ts";

const LONG_COMMANDS = ["crawl", "reindex", "serve"];

const program = new Command("itsy")
  .description("Crawl a site into one file, then search it.")
  .version(packageVersion())
  .option("--db <path>", "the database: a file or a postgres:// URL (default: $ITSY_DB, or itsy.db)")
  .option("--opensearch <url>", "the index of a database in PostgreSQL (default: $ITSY_OPENSEARCH)")
  .option("--config <path>", "the configuration (default: itsy.toml, if it exists)")
  .option("--json", "print the result as JSON")
  .option("--verbose", "print a stack trace with an error")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: (message) => say(`itsy: ${reworded(message)} (see --help)`) })
  .exitOverride()
  .hook("preAction", (_, command) => (LONG_COMMANDS.includes(command.name()) ? limitHeapGrowth() : undefined))
  .addHelpText(
    "after",
    examples(
      ["itsy serve https://docs.example.com/", "crawl it, and serve a search page"],
      ["itsy crawl https://docs.example.com/", "into ./itsy.db"],
      ["itsy search green tea", "the best pages first"],
      ['itsy ask "How is it brewed?"', "the passage that answers"],
      ["itsy why https://docs.example.com/old", "why a page is missing"],
      ["itsy crawl --help", "each command has its own"],
    ),
  );
for (const add of [addServe, addCrawl, addSearch, addAsk, addMcp, addInspection, addReport, addExport, addManagement])
  add(program);

/** The value of a misspelt `--header=…` may be a secret, and is left out. */
function reworded(message: string): string {
  return message
    .replace(/^error: /, "")
    .replace(/^(unknown option '[^=']*)=.*'/s, "$1'")
    .trim();
}

/** In a search or a question `-word` is part of the text. A space in front keeps it from being read as flags. */
function shieldExclusions(args: readonly string[]): string[] {
  const command = args.findIndex(
    (arg, i) => !arg.startsWith("-") && !["--db", "--opensearch", "--config"].includes(args[i - 1]),
  );
  return args.map((arg, i) =>
    ["search", "ask"].includes(args[command]) && i > command && /^-[^-]/.test(arg) && arg !== "-h" ? ` ${arg}` : arg,
  );
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  if (error instanceof Interrupted) return EXIT.interrupted;
  const { verbose } = program.opts<GlobalFlags>();
  say(
    `itsy: ${messageOf(error)}${error instanceof ItsyError || verbose ? "" : "; --verbose shows where it went wrong"}`,
  );
  if (verbose) console.error(error);
  return error instanceof ItsyError && error.code === "usage" ? EXIT.usage : EXIT.failed;
}

// A reader such as `head` that has had enough is no error.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? EXIT.done : exitCodeOf(error)));
process.stderr.on("error", () => {});

program.parseAsync(shieldExclusions(process.argv.slice(2)), { from: "user" }).catch((error) => {
  process.exitCode = exitCodeOf(error);
  // A name lookup cannot be called off, and must not keep a stopped crawl waiting.
  if (error instanceof Interrupted) process.exit();
});
