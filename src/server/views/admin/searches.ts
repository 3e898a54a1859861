import { grouped, milliseconds, percent } from "../../../base/format.ts";
import type { AnalyticsReport, ReportListName } from "../../../reports/analytics/report.ts";
import type { Figures, QueryCount } from "../../../storage/sqlite/search-log.ts";
import { type Html, html, queryString } from "../html.ts";
import { pageLink, readable } from "../links.ts";
import { chart, type Series } from "./chart.ts";
import { type AdminContext, adminLayout, card, figures, table } from "./layout.ts";
import { tuningLink } from "./tuning.ts";

/** In days. */
export const PERIODS = [7, 30, 90, 365];

export function searchesView(
  viewContext: AdminContext,
  report: AnalyticsReport,
  since: string,
  dayCount: number,
): Html {
  const { root, settings } = viewContext;
  const days = Array.from({ length: dayCount }, (_, i) =>
    new Date(Date.parse(since) + i * 86_400_000).toISOString().slice(0, 10),
  );
  const byDay = new Map(report.days.map((day) => [day.day, day]));
  const series = (name: string, key: keyof Figures): Series => ({
    name,
    values: days.map((day) => byDay.get(day)?.[key] ?? 0),
  });
  const csvLink = (heading: string, csv: ReportListName): Html =>
    html`<a href="${root}api/admin/report${queryString({ since, csv })}">CSV<span class="unseen"> of ${heading}</span></a>`;
  const csvCard = (heading: string, csv: ReportListName, content: Html): Html =>
    card(heading, content, csvLink(heading, csv));
  const queries = (list: readonly QueryCount[], withClicks: boolean, whenEmpty: string): Html => {
    const rows = list.map(({ query, searches, clicked }) => [
      tuningLink(viewContext, query),
      grouped(searches),
      ...(withClicks ? [percent(clicked / searches)] : []),
    ]);
    return table(["Query", "Searches", ...(withClicks ? ["Clicked"] : [])], rows, whenEmpty, 1);
  };
  const periods = PERIODS.map(
    (count) =>
      html`<a class="chip${count === dayCount && " chosen"}" href="${root}admin/searches?days=${count}"${count === dayCount && html` aria-current="true"`}>${count} days</a>`,
  );
  const pages = report.topPages.map(({ url, clicks }) => [
    html`<a dir="ltr" href="${pageLink(viewContext, url)}">${readable(url)}</a>`,
    grouped(clicks),
  ]);

  return adminLayout(viewContext, "Searches", [
    !settings.analytics && html`<p class="banner">Analytics is off, so no search is being recorded.</p>`,
    html`<nav class="filters" aria-label="Period">${periods}</nav>`,
    figures({
      Searches: grouped(report.searches),
      "Click-through": percent(report.clickThrough),
      "Without hits": percent(report.withoutHits / Math.max(1, report.searches)),
      "Median time": milliseconds(report.medianMs),
    }),
    html`<div class="columns thirds">
${csvCard("Searches", "days", chart(days, [series("Searches", "searches"), series("Without hits", "withoutHits")], grouped))}
${csvCard("Click-through", "days", chart(days, [series("Searches with a click", "clickThrough")], percent, 1))}
${csvCard("Latency", "days", chart(days, [series("95th percentile", "p95Ms"), series("Median", "medianMs")], milliseconds))}
</div><div class="columns">
${csvCard("Top queries", "queries", queries(report.topQueries, true, "Nobody has searched yet."))}
${csvCard("Most opened", "pages", table(["Page", "Clicks"], pages, "No hit has been opened.", 1))}
${csvCard("No hits", "no-hits", queries(report.noHits, false, "Every query had hits."))}
${csvCard("No click", "no-click", queries(report.noClick, false, "Every query with hits led to a click."))}
</div>`,
  ]);
}
