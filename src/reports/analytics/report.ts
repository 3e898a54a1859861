import { ItsyError } from "../../base/errors.ts";
import { csvLine } from "../../base/format.ts";
import { parseDuration } from "../../config/defaults.ts";
import type { Location } from "../../database/location.ts";
import { parseDate } from "../../document/dates.ts";
import { NO_FIGURES, type SearchReport } from "../../storage/sqlite/search-log.ts";
import { queryLog } from "./log.ts";

export interface ReportOptions {
  /** A year, month, day or time, or an age such as `30d`. A report takes in all of the year, month or day at each end. */
  since?: string;
  until?: string;
  /** The most rows in each list. */
  limit?: number;
}

export interface AnalyticsReport extends SearchReport {
  since: string | null;
  until: string | null;
}

/** The lists of a report, by the names under which they are asked for as CSV. */
export const REPORT_LISTS = {
  queries: "topQueries",
  "no-hits": "noHits",
  "no-click": "noClick",
  pages: "topPages",
  days: "days",
} as const;
export type ReportListName = keyof typeof REPORT_LISTS;

/** As many as a spreadsheet can open. */
export const MAX_ROWS = 1_000_000;

export async function readReport(
  location: Location,
  { since, until, limit = 20 }: ReportOptions,
): Promise<AnalyticsReport> {
  const period = {
    since: since ? timeOf("since", since, false) : 0,
    until: until ? timeOf("until", until, true) : Number.MAX_SAFE_INTEGER,
  };
  if (period.since >= period.until) throw new ItsyError("usage", `since (${since}) must come before until (${until})`);
  const ends = {
    since: since ? new Date(period.since).toISOString() : null,
    until: until ? new Date(period.until).toISOString() : null,
  };
  const nothing: SearchReport = { ...NO_FIGURES, topQueries: [], noHits: [], noClick: [], topPages: [], days: [] };
  return { ...ends, ...((await queryLog(location, period, limit)) ?? nothing) };
}

export function csvOf(report: AnalyticsReport, table: ReportListName): string[] {
  const ofQueries = ["query", "searches", "clicked"];
  const columns =
    table === "days" ? ["day", ...Object.keys(NO_FIGURES)] : table === "pages" ? ["url", "clicks"] : ofQueries;
  const cellsOf = (row: object): string[] => columns.map((column) => String(row[column as keyof typeof row]));
  const rows = report[REPORT_LISTS[table]].map(cellsOf);
  return [columns, ...rows].map(csvLine);
}

function timeOf(name: string, typed: string, atEnd: boolean): number {
  const text = typed.trim();
  const time = new Date(parseDate(text) ?? Date.now() - parseDuration(text));
  if (Number.isNaN(time.getTime()))
    throw new ItsyError("usage", `${name} must be a date such as 2026-03-01 or an age such as 30d, not "${typed}"`);
  const parts = atEnd && /^\d{4}(?:-\d\d?){0,2}$/.test(text) ? text.split("-").length : 0;
  return time.setUTCFullYear(
    time.getUTCFullYear() + Number(parts === 1),
    time.getUTCMonth() + Number(parts === 2),
    time.getUTCDate() + Number(parts === 3),
  );
}
