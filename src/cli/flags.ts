import { type Command, Option } from "commander";
import { DEFAULTS, flagOf, MODEL_DEFAULTS, SERVE_DEFAULTS } from "../config/defaults.ts";
import {
  ACCESS_OPTIONS,
  EMBED_OPTIONS,
  EXTRACT_OPTIONS,
  FETCH_OPTIONS,
  FLAGS,
  FOLDER_OPTIONS,
  type OptionTable,
  RUN_OPTIONS,
  SCOPE_OPTIONS,
} from "../config/options.ts";
import { parseWholeNumber } from "./context.ts";

const ALL_DEFAULTS: Record<string, unknown> = { ...DEFAULTS, ...MODEL_DEFAULTS, ...SERVE_DEFAULTS };

/** Adds a flag for each option of a table, under a heading in the help. */
export function addFlags(command: Command, heading: string, table: OptionTable): Command {
  command.optionsGroup(heading);
  for (const [name, schema] of Object.entries(table)) {
    const flag = FLAGS.get(schema);
    if (!flag) continue;
    const usual = ALL_DEFAULTS[name];
    const help =
      schema.description + (typeof usual === "string" || Number.isFinite(usual) ? ` (default: ${usual})` : "");
    const option = new Option(`--${usual === true ? "no-" : ""}${flagOf(name)} ${flag.argument}`.trim(), help);
    // Commander would take --no-ignore for the opposite of --ignore, and store both under one name.
    option.negate = usual === true;
    if (flag.isNumber) option.argParser(parseWholeNumber);
    if (flag.isList) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
    command.addOption(option);
  }
  return command;
}

/** The flags of `crawl`, which `serve` takes too. */
export function addCrawlFlags(command: Command): Command {
  addFlags(command, "What to take:", SCOPE_OPTIONS);
  addFlags(command, "How to fetch:", FETCH_OPTIONS);
  addFlags(command, "For folders:", FOLDER_OPTIONS);
  addFlags(command, "How to index:", EXTRACT_OPTIONS);
  addFlags(command, "Who may read:", ACCESS_OPTIONS);
  addEmbedFlags(command);
  return addFlags(command, "For this run:", RUN_OPTIONS);
}

export function addEmbedFlags(command: Command): Command {
  return addFlags(command, "To search by meaning:", EMBED_OPTIONS).option(
    "--no-embed",
    "stop that, and delete the vectors",
  );
}
