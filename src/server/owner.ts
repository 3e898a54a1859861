// What the owner can do, from the pages and the API alike.
import { z } from "zod";
import type { Report, ReportOptions } from "../analytics/report.ts";
import { ItsyError } from "../base/errors.ts";
import { checkOptions, SOURCE_RULES, type SourceOptions } from "../crawl/options.ts";
import { findSource } from "../engine/lookup.ts";
import { parseSeed } from "../sources/seeds.ts";
import { isWebUrl } from "../url/normalize.ts";
import type { Context } from "./context.ts";
import { count, text } from "./routes/schemas.ts";

/** A form sends a field that was left empty. */
const optional = <Type extends z.ZodType>(type: Type) =>
  z.preprocess((value) => (value === "" ? undefined : value), type.optional());
const globs = z.preprocess(
  (value) => (typeof value === "string" ? value.split(/\s+/).filter(Boolean) : value),
  z.array(text),
);

/** None of these can name a file, so the token opens no more of this machine than its database. */
export const newSource = z.strictObject({
  seed: text,
  name: optional(text),
  scope: optional(z.enum(["path", "host", "domain", "web"])),
  include: optional(globs),
  exclude: optional(globs),
  maxPages: optional(count(1, 2 ** 31 - 1)),
  maxDepth: optional(count(0, 2 ** 31 - 1)),
  delay: optional(count(0, 2 ** 31 - 1)),
});

export function addSource({ crawls }: Context, { seed: typed, ...options }: z.infer<typeof newSource>): void {
  const flags = checkOptions<SourceOptions>(options, SOURCE_RULES);
  // The crawl is given a whole URL, which nothing can take for a path.
  const looksBare =
    /^[\p{L}\p{N}[][^\s\\]*$/u.test(typed.trim()) && !typed.includes("..") && !/^file:/i.test(typed.trim());
  const parsed = isWebUrl(typed.trim()) || looksBare ? parseSeed(typed) : undefined;
  if (parsed?.kind !== "web")
    throw new ItsyError("usage", "only a web address can be added here; add files with the command line");
  void crawls.add({ sources: [parsed.authorization ? typed.trim() : parsed.seed], flags });
}

/** With no source named, all are refreshed. */
export async function refresh(
  { engine, crawls, refresher, onError }: Context,
  source: string | undefined,
): Promise<void> {
  if (source === undefined) return void refresher.refreshAll().catch(onError);
  const { kind, seed } = findSource((await engine.overview()).sources, source);
  if (kind === "program") throw new ItsyError("usage", "a program puts these records, and there is nothing to crawl");
  void crawls.add(refresher.orderFor(seed));
}

export async function reportOf({ searches, jobs }: Context, options: ReportOptions): Promise<Report> {
  await searches.flush();
  return jobs.run("report", options);
}
