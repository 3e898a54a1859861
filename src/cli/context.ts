import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Config } from "../config/option-types.ts";
import type { DatabaseSetup } from "../database/database.ts";
import { locate } from "../database/location.ts";
import { Engine } from "../engine.ts";
import { print, printJson, say } from "./terminal.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, partial: 3, interrupted: 130 };

const DEFAULT_CONFIG = "itsy.toml";

export interface GlobalFlags {
  db?: string;
  opensearch?: string;
  config?: string;
  json?: boolean;
  verbose?: boolean;
}

export async function configOf(command: Command): Promise<Config | undefined> {
  const file =
    command.optsWithGlobals<GlobalFlags>().config ?? (existsSync(DEFAULT_CONFIG) ? DEFAULT_CONFIG : undefined);
  return file === undefined ? undefined : (await import("../config/config-file.ts")).loadConfig(file);
}

/** With `isIndexElsewhere`, --opensearch is not for this database. */
export async function settingsOf(
  command: Command,
  isIndexElsewhere = false,
): Promise<Pick<DatabaseSetup, "location" | "config" | "defaultConfig">> {
  const flags = command.optsWithGlobals<GlobalFlags>();
  const config = await configOf(command);
  const db = flags.db ?? (process.env.ITSY_DB || config?.db || "itsy.db");
  const location = locate(db, isIndexElsewhere ? undefined : flags.opensearch, config);
  return { location, config, defaultConfig: resolve(DEFAULT_CONFIG) };
}

export async function withEngine<Result>(command: Command, work: (engine: Engine) => Promise<Result>): Promise<Result> {
  const engine = new Engine({ ...(await settingsOf(command)), mustExist: true, notify: say });
  return work(engine).finally(() => engine.close());
}

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<GlobalFlags>().json === true;
}

/** Prints a command's result as JSON, or as `describe` words it. */
export function report<Result>(command: Command, result: Result, describe: (result: Result) => string): Promise<void> {
  return wantsJson(command) ? printJson(result) : print(describe(result));
}

export class Interrupted extends Error {}

/** A signal that the first Ctrl-C aborts. The second ends the process at once, which loses nothing either. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const onSignal = (): void =>
    controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort(new Interrupted());
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  return controller.signal;
}

export function parseWholeNumber(text: string): number {
  if (!/^\d+(?:[,_]\d{3})*$/.test(text.trim())) throw new InvalidArgumentError("Give a whole number from 0 up.");
  return Number(text.replace(/[,_]/g, ""));
}

export function examples(...lines: [command: string, remark: string][]): string {
  const width = Math.max(...lines.map(([command]) => command.length));
  return `\nExamples:\n${lines.map(([command, remark]) => `  ${command.padEnd(width)}  # ${remark}`).join("\n")}`;
}
