import { type Command, Option } from "commander";
import { counted, grouped, milliseconds, percent } from "../../base/format.ts";
import { isCluster } from "../../database/location.ts";
import type { AnalyticsReport, ReportListName, ReportOptions } from "../../reports/analytics/report.ts";
import { hasContent } from "../../storage/sqlite/connection.ts";
import { missingFile } from "../../storage/sqlite/errors.ts";
import type { QueryCount } from "../../storage/sqlite/search-log.ts";
import { examples, parseWholeNumber, report, settingsOf } from "../context.ts";
import { print, safe, stylesFor } from "../terminal.ts";

const TABLE_NAMES: ReportListName[] = ["queries", "no-hits", "no-click", "pages", "days"];

export function addReport(program: Command): void {
  program
    .command("report")
    .description("show what a server's visitors searched for, opened, and did not find")
    .option("--since <time>", "a date such as 2026-03-01, or an age such as 30d")
    .option("--until <time>", "the last year, month or day to take in")
    .option("--limit <n>", "rows in each list (default: 20; for CSV, all)", parseWholeNumber)
    .addOption(new Option("--csv <list>", "print one list as CSV").choices(TABLE_NAMES))
    .addHelpText(
      "after",
      examples(["itsy report --since 7d", "the last week"], ["itsy report --csv no-hits", "what nobody could find"]),
    )
    .action(async ({ csv, ...options }: ReportOptions & { csv?: ReportListName }, command) => {
      const { csvOf, MAX_ROWS, readReport } = await import("../../reports/analytics/report.ts");
      const { location } = await settingsOf(command);
      const found = await readReport(location, { limit: csv && MAX_ROWS, ...options });
      if (found.searches === 0 && !isCluster(location.db) && !hasContent(location.db)) throw missingFile(location.db);
      await (csv ? print(csvOf(found, csv).join("\n")) : report(command, found, describeReport));
    });
}

function describeReport(found: AnalyticsReport): string {
  const { searches, clickThrough, withoutHits, medianMs, p95Ms, topQueries, noHits, noClick, topPages } = found;
  if (searches === 0) return 'No search is on record for that time. Only "itsy serve" records them.';
  const { bold } = stylesFor(process.stdout);
  const list = (heading: string, rows: string[]): string[] => (rows.length === 0 ? [] : ["", bold(heading), ...rows]);
  const row = (count: number, text: string): string => `${grouped(count).padStart(8)}  ${safe(text)}`;
  const queries = (counts: QueryCount[]): string[] => counts.map((count) => row(count.searches, count.query));
  const opened = topPages.map(({ url, clicks }) => row(clicks, url));
  return [
    `${counted(searches, "search", "searches")}: ${percent(clickThrough)} with a click, ${percent(withoutHits / searches)} without hits.`,
    `Half took at most ${milliseconds(medianMs)}, and 95% at most ${milliseconds(p95Ms)}.`,
    ...list("Top queries", queries(topQueries)),
    ...list("No hits", queries(noHits)),
    ...list("No click", queries(noClick)),
    ...list("Most opened", opened),
  ].join("\n");
}
