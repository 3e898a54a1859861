import { grouped } from "../../../base/format.ts";
import type { CrawlDay } from "../../../reports/crawl-days.ts";
import type { SourceStatus } from "../../../reports/status.ts";
import { DAY_MS } from "../../../storage/crawl-history.ts";
import { type Html, html } from "../html.ts";
import { sentence } from "../wording.ts";
import { chart } from "./chart.ts";
import { card } from "./layout.ts";

/** A shorter history is padded, or its first day would be one bar as wide as the chart. */
const LEAST_DAYS = 14;
/** In the server's own zone, as a schedule is. */
const MOMENT = new Intl.DateTimeFormat("en", {
  ...{ year: "numeric", month: "short", day: "numeric" },
  ...{ hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" },
});

export function moment(time: string): Html {
  return html`<time datetime="${time}">${MOMENT.format(new Date(time))}</time>`;
}

/** The charts of pages and failures over time. */
export function historyCharts(history: readonly CrawlDay[]): Html {
  // The script fills it in when the first crawl ends.
  if (history.length === 0) return html`<div id="history" data-live></div>`;
  const padding = Array.from({ length: Math.max(0, LEAST_DAYS - history.length) }, (_, i): CrawlDay => {
    const day = new Date(Date.parse(history[0].day) - (i + 1) * DAY_MS).toISOString().slice(0, 10);
    return { day, pages: 0, failedUrls: 0, failedSources: 0 };
  });
  const rows = [...padding.reverse(), ...history];
  const days = rows.map(({ day }) => day);
  const chartOf = (name: string, key: Exclude<keyof CrawlDay, "day">): Html =>
    chart(days, [{ name, values: rows.map((row) => row[key]) }], grouped);
  return html`<div id="history" data-live><div class="columns thirds">${card("Pages over time", chartOf("Pages", "pages"))}
${card("Failed URLs over time", chartOf("Failed URLs", "failedUrls"))}
${card("Failing sources over time", chartOf("Failing sources", "failedSources"))}</div></div>`;
}

/** When a source is next refreshed, and when a failing one was last well. Its own `error` is shown elsewhere. */
export function scheduleLines({ refresh, nextRefreshAt, lastSuccessAt, failure, error }: SourceStatus): Html {
  const isDue = nextRefreshAt !== null && Date.parse(nextRefreshAt) <= Date.now();
  return html`${nextRefreshAt && html`<p class="quiet">Next refresh: ${isDue ? "due now" : moment(nextRefreshAt)} · <code>${refresh}</code></p>`}
${failure && html`<p class="quiet">Last good crawl: ${lastSuccessAt ? moment(lastSuccessAt) : "none on record"}</p>`}
${failure && error === null && html`<p class="problem">${sentence(`the last time, ${failure}`)}</p>`}`;
}
