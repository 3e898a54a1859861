import { Cron } from "croner";
import { parseDuration } from "./defaults.ts";

/** Gives the first time to refresh at after a crawl that ended at `time`, or null if there is none. */
export type Schedule = (time: number) => number | null;

export const SCHEDULE_FORMS =
  'an interval of a second or more such as 24h, a time of day such as 02:00, a cron expression such as "0 2 * * 1-5", or never';

const LEAST_INTERVAL_MS = 1000;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)$/;

/** Reads a value of `--refresh`, in local time. Null if it is none of `SCHEDULE_FORMS`. */
export function parseSchedule(typed: string): Schedule | null {
  const text = typed.trim().toLowerCase();
  if (text === "never") return () => null;
  const intervalMs = parseDuration(text);
  if (intervalMs >= LEAST_INTERVAL_MS) return (time) => time + intervalMs;
  const [, hour, minute] = TIME_OF_DAY.exec(text) ?? [];
  const cron = parseCron(hour === undefined ? text : `${minute} ${hour} * * *`);
  return cron && ((time) => cron.nextRun(new Date(time))?.getTime() ?? null);
}

function parseCron(expression: string): Cron | null {
  // Croner would take this for a single date.
  if (expression.includes(":")) return null;
  try {
    // As in cron itself, a time that daylight saving skips or repeats comes once.
    const cron = new Cron(expression, { mode: "5-part", fixedTimeRule: "no-wildcard" });
    // The 30th of February is well formed, and never comes.
    return cron.nextRun() && cron;
  } catch {
    return null;
  }
}
