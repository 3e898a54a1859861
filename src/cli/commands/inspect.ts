import { type Command, Option } from "commander";
import { formsOf } from "../../analysis/tokens.ts";
import { addTo, compareText } from "../../base/collections.ts";
import { counted, fileSize, grouped } from "../../base/format.ts";
import { flagOf } from "../../config/defaults.ts";
import type { VisitorOptions } from "../../engine.ts";
import type { Link } from "../../reports/links.ts";
import type { SourceStatus, Status } from "../../reports/status.ts";
import type { Why } from "../../reports/why.ts";
import type { Page } from "../../storage/pages.ts";
import { EXIT, examples, report, withEngine } from "../context.ts";
import { describeRuleStatus, describeRules } from "../rules.ts";
import { byReason, safe, stylesFor } from "../terminal.ts";
import { addVisitorFlags } from "../visitor-flags.ts";

const MAX_FAILURES_SHOWN = 10;

export function addInspection(program: Command): void {
  program
    .command("status")
    .description("show the sources with their options, counts and failures")
    .option("--check", "exit with 1 if a source's last crawl failed, was held back or died")
    .addHelpText("after", examples(["itsy status --json", "for a script"], ["itsy status --check", "for a monitor"]))
    .action(showStatus);
  addVisitorFlags(program.command("why"), "also say whether this visitor may read it")
    .description("say why a URL is searchable or is not, and who may read it")
    .argument("<url>", "or a file's path")
    .addHelpText("after", examples(["itsy why https://example.com/docs/old", "and what links to it"]))
    .action((url, flags, command) =>
      withEngine(command, async (engine) =>
        report(command, await engine.why(url, flags), (why) => describeWhy(why, flags)),
      ),
    );
  addVisitorFlags(program.command("show"))
    .description("show a page as it was indexed")
    .argument("<url>", "or a file's path")
    .addOption(new Option("--raw", "the stored body").conflicts(["links", "words"]))
    .addOption(new Option("--links", "the links in and out").conflicts("words"))
    .option("--words", "each word's count")
    .addHelpText("after", examples(["itsy show https://example.com/docs/", "its main content"]))
    .action(show);
}

async function showStatus({ check }: { check?: boolean }, command: Command): Promise<void> {
  const status = await withEngine(command, (engine) => engine.status());
  if (!check) return report(command, status, describeStatus);
  const listed = status.sources.filter(({ state }) => state !== "unlisted");
  const failing = listed.flatMap(({ name, failure, lastSuccessAt }) =>
    failure === null ? [] : safe(`${name}: ${failure} (last good crawl: ${lastSuccessAt ?? "none on record"})`),
  );
  if (failing.length > 0) process.exitCode = EXIT.failed;
  const verdict = `${grouped(failing.length)} of ${counted(listed.length, "source")} failing`;
  await report(command, status, () => [verdict, ...failing].join("\n"));
}

function show(
  url: string,
  flags: { raw?: boolean; links?: boolean; words?: boolean } & VisitorOptions,
  command: Command,
): Promise<void> {
  return withEngine(command, async (engine) => {
    const reader = engine.readerFor(flags);
    if (flags.raw) {
      const body = await reader.body(url);
      process.stdout.write(process.stdout.isTTY ? safe(Buffer.from(body).toString().replaceAll("\r\n", "\n")) : body);
    } else if (flags.links) {
      const [page, links] = [await reader.page(url), { in: [] as Link[], out: [] as Link[] }];
      for await (const link of reader.links(page.url)) links[link.from === page.url ? "out" : "in"].push(link);
      await report(command, links, describeLinks);
    } else if (flags.words) {
      await report(command, wordCountsOf(await reader.page(url)), (words) =>
        words.map(({ word, count }) => `${count}\t${safe(word)}`).join("\n"),
      );
    } else {
      await report(command, await reader.page(url), describePage);
    }
  });
}

/** Each folded word of the title and text, the commonest first. */
function wordCountsOf({ title, text }: Page): { word: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const form of formsOf(`${title}\n${text}`)) addTo(counts, form);
  const rows = Array.from(counts, ([word, count]) => ({ word, count }));
  return rows.sort((a, b) => b.count - a.count || compareText(a.word, b.word));
}

function rows(pairs: Record<string, string | false | null>, indent = ""): string[] {
  return Object.entries(pairs).flatMap(([name, value]) =>
    value ? `${indent}${stylesFor(process.stdout).dim(name.padEnd(9))}${safe(value)}` : [],
  );
}

function describeStatus(status: Status): string {
  const { pages, bytes, queued, unindexed, embedding, blocked, failures, sources, rules } = status;
  return [
    `${counted(pages, "page")} from ${counted(sources.length, "source")} in ${fileSize(bytes)}${queued > 0 ? `, ${grouped(queued)} queued` : ""}`,
    ...rows({
      blocked: blocked.join(" "),
      behind: unindexed > 0 && `${counted(unindexed, "change")} not yet indexed; the next crawl sees to that`,
      meaning:
        embedding !== undefined &&
        `${counted(embedding.passages, "passage")} by ${embedding.model.replace(/@[\da-f]{40}$/, "")}${embedding.pagesBehind > 0 ? `; ${counted(embedding.pagesBehind, "page")} to go` : ""}`,
    }),
    ...sources.flatMap(describeSource),
    ...describeRuleStatus(rules),
    ...describeFailures(failures),
  ].join("\n");
}

function describeFailures(failures: Status["failures"]): string[] {
  if (failures.length === 0) return [];
  return [
    "",
    stylesFor(process.stdout).bold("Failed"),
    ...failures.slice(0, MAX_FAILURES_SHOWN).map(({ url, detail }) => safe(`  ${url}: ${detail}`)),
    ...(failures.length > MAX_FAILURES_SHOWN ? ["  … --json lists more."] : []),
  ];
}

function describeSource(source: SourceStatus): string[] {
  const { name, seed, kind, scope, given, state, crawledAt, error, pages, queued, skipped, failed } = source;
  const { nameOnly, failure, lastSuccessAt, refresh, nextRefreshAt } = source;
  const quote = (value: unknown): string => (/^[\w./:-]+$/.test(String(value)) ? String(value) : `'${value}'`);
  const { login, convert = {}, ...withFlags } = given;
  const flags = Object.entries(withFlags).flatMap(([option, values]) => {
    const chosen = [values].flat().filter((value) => value !== false);
    return chosen.map((value) => `--${flagOf(option)}${value === true ? "" : ` ${quote(value)}`}`);
  });
  const details = {
    seed: kind !== "program" && seed,
    scope: kind === "web" && scope,
    options: flags.join(" "),
    login: login?.url ?? null,
    convert: Object.keys(convert).join(", "),
    pages: `${grouped(pages)}${nameOnly > 0 ? `, of which ${grouped(nameOnly)} by name only` : ""}`,
    crawl:
      kind !== "program" &&
      (state === "unfinished" ? `unfinished, with ${grouped(queued)} queued` : `${state} ${crawledAt ?? ""}`),
    error: error ?? failure,
    good: lastSuccessAt !== crawledAt && lastSuccessAt,
    next: nextRefreshAt && `${nextRefreshAt} (${refresh})`,
    failed: byReason(failed),
    skipped: byReason(skipped),
  };
  return ["", stylesFor(process.stdout).bold(safe(name)), ...rows(details, "  ")];
}

function describeWhy({ url, state, reason, detail, linkedFrom, rules = [] }: Why, visitor: VisitorOptions): string {
  const access = state === "indexed" ? describeRules(rules, visitor.as) : [];
  const referrers = linkedFrom.length > 0 ? ["Linked from:", ...linkedFrom.map((from) => `  ${from}`)] : [];
  return safe([url, `${state}${reason ? ` (${reason})` : ""}: ${detail}`, ...access, ...referrers].join("\n"));
}

function describePage({ url, title, text, language, date, rank, fetchedAt }: Page): string {
  const head = rows({ url, title, language, date, rank: rank.toPrecision(3), fetched: fetchedAt });
  return [...head, "", safe(text)].join("\n");
}

function describeLinks(links: { in: Link[]; out: Link[] }): string {
  const inward = links.in.map(({ from, text }) => `in\t${from}\t${text}`);
  const outward = links.out.map(({ to, text }) => `out\t${to}\t${text}`);
  return safe([...inward, ...outward].join("\n"));
}
