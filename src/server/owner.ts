// What the owner can do, from the pages and the API alike.
import { z } from "zod";
import { ItsyError } from "../base/errors.ts";
import { FLAGS, SOURCE_OPTIONS } from "../config/options.ts";
import type { AnalyticsReport, ReportOptions } from "../reports/analytics/report.ts";
import { findSource } from "../sources/lookup.ts";
import { parseSeed } from "../sources/seeds.ts";
import { isWebUrl } from "../url/normalize.ts";
import type { Context } from "./context.ts";
import { text } from "./routes/schemas.ts";

/** A form sends every field as text, also those that were left empty. */
function formField<Type extends z.ZodOptional>(option: Type): z.ZodType<z.output<Type>> {
  const { isList, isNumber } = FLAGS.get(option) ?? {};
  const read = (value: string): unknown =>
    isList ? value.split(/\s+/).filter(Boolean) : isNumber ? Number(value) : value;
  return z.preprocess((value) => (value === "" ? undefined : typeof value === "string" ? read(value) : value), option);
}

/** None of these can name a file, so the token opens no more of this machine than its database. */
const FORM_OPTIONS = ["name", "scope", "include", "exclude", "maxPages", "maxDepth", "delay"] as const;

export const newSource = z.strictObject({
  ...Object.fromEntries(FORM_OPTIONS.map((name) => [name, formField(SOURCE_OPTIONS[name])])),
  seed: text,
});

export function addSource({ crawls }: Context, { seed: typed, ...flags }: { seed: string }): void {
  // The crawl is given a whole URL, which nothing can take for a path.
  const looksBare =
    /^[\p{L}\p{N}[][^\s\\]*$/u.test(typed.trim()) && !typed.includes("..") && !/^file:/i.test(typed.trim());
  const parsed = isWebUrl(typed.trim()) || looksBare ? parseSeed(typed) : undefined;
  if (parsed?.kind !== "web")
    throw new ItsyError("usage", "only a web address can be added here; add files with the command line");
  void crawls.add({ sources: [parsed.authorization ? typed.trim() : parsed.seed], flags });
}

/** With no source named, all are refreshed. */
export async function refresh({ engine, crawls, refresher, onError }: Context, source?: string): Promise<void> {
  if (source === undefined) return void refresher.refreshAll().catch(onError);
  const { kind, seed } = findSource((await engine.reader.overview()).sources, source);
  if (kind === "program") throw new ItsyError("usage", "a program puts these records, and there is nothing to crawl");
  void crawls.add(refresher.orderFor(seed));
}

export async function reportOf({ searches, jobs }: Context, options: ReportOptions): Promise<AnalyticsReport> {
  await searches.flush();
  return jobs.run("report", options);
}
