import { type Command, Option } from "commander";
import { ItsyError } from "../../base/errors.ts";
import type { Engine, VisitorOptions } from "../../engine.ts";
import type { SearchOptions } from "../../search/types.ts";
import { examples, parseWholeNumber, wantsJson, withEngine } from "../context.ts";
import { plainHits, styledHits } from "../hits.ts";
import { cacheCodeAfterHits, prepareForOneSearch } from "../one-search.ts";
import { print, printJson, safe, say } from "../terminal.ts";
import { addVisitorFlags } from "../visitor-flags.ts";

export function addSearch(program: Command): void {
  const searchCommand = program
    .command("search")
    .summary("search the pages")
    .description(
      `Search the pages. A query has words, "a phrase", -word, a OR b, ( ), prefix*, and the filters
site: source: inurl: intitle: filetype: lang: meta.NAME: before: after:`,
    )
    .argument("[query...]")
    .option("--limit <n>", "how many hits (default: 10)", parseWholeNumber)
    .option("--offset <n>", "how many hits to pass over", parseWholeNumber)
    .addOption(
      new Option("--match <mode>", "all needs every word; auto, the default, favours fuller matches").choices([
        "auto",
        "all",
        "any",
      ]),
    )
    .option("--filter <query>", "a condition that is neither scored nor marked")
    .addOption(new Option("--sort <order>", "date is newest first").choices(["relevance", "date"]))
    .option("--no-correct", "never search for a corrected spelling")
    .addOption(new Option("--meaning").hideHelp())
    .option("--no-meaning", "go by words alone, in a database that is embedded")
    .option("--prefer-language <tags>", "which translation stands for a page, as in de,en (default: the locale)")
    .option("--images", "find images")
    .option("--facets", "count hits by site, source, type and language")
    .option("--explain", "show each score's parts and each word's positions")
    .option("--batch", "read queries from stdin, and print one JSON line for each")
    .addHelpText(
      "after",
      examples(
        ["itsy search green tea", "the best pages first"],
        [`itsy search '"green tea"' -matcha`, "a phrase, without a word"],
        ["itsy search 'repl*' site:example.com/docs/", "a prefix, in one folder"],
        ["itsy search tar -x --strip-components", "a command with its options"],
        ["itsy search --batch < queries.txt", "many queries"],
      ),
    )
    .action(search);
  const suggestCommand = program
    .command("suggest")
    .description("complete the last word of a query from titles, headings and text")
    .argument("<prefix...>")
    .option("--limit <n>", "how many suggestions (default: 8)", parseWholeNumber)
    .option("--filter <query>", "take words only from pages that match this")
    .addHelpText("after", examples(["itsy suggest green t", "green tea, green tree, …"]))
    .action((words, options, command) =>
      withEngine(command, async (engine) => {
        const suggestions = await engine.suggest(queryOf(words), options);
        if (wantsJson(command)) await printJson({ suggestions });
        else for (const suggestion of suggestions) await print(safe(suggestion));
      }),
    );
  for (const command of [searchCommand, suggestCommand]) addVisitorFlags(command);
}

async function search(
  words: string[],
  { batch, ...options }: SearchOptions & VisitorOptions & { batch?: boolean },
  command: Command,
): Promise<void> {
  if (batch ? words.length > 0 : words.length === 0 && options.filter === undefined) {
    throw new ItsyError(
      "usage",
      batch
        ? "--batch reads its queries from stdin; give none after it"
        : 'give a query, as in "itsy search green tea"',
    );
  }
  await withEngine(command, async (engine) => {
    options.preferLanguage ??= engine.reader.preferredLanguages ?? localeLanguages();
    if (batch) return searchEachLine(engine, options);
    prepareForOneSearch();
    const result = await engine.search(queryOf(words), options);
    if (result.hits.length > 0) cacheCodeAfterHits();
    if (wantsJson(command)) return printJson(result);
    if (result.correction !== null)
      say(result.corrected ? `Showing results for: ${result.correction}` : `Did you mean: ${result.correction}`);
    if (result.excluded.length > 0) say(`Leaving out pages with: ${result.excluded.join(", ")}`);
    if (result.hits.length === 0) return say(result.total > 0 ? "No more results." : "No results.");
    await print((process.stdout.isTTY ? styledHits(result, options.offset ?? 0) : plainHits(result)).join("\n"));
  });
}

/** It takes away the space that has kept a dashed word from being read as a flag. */
function queryOf(words: readonly string[]): string {
  return words.map((word) => word.replace(/^ (?=-)/, "")).join(" ");
}

/** As gettext reads them: `de_AT.UTF-8` is `de_AT`, and the locale `C` names no language. */
function localeLanguages(): string[] {
  const { LANGUAGE, LC_ALL, LC_MESSAGES, LANG } = process.env;
  const tagsIn = (text = ""): string[] => text.match(/(?<=^|:)[a-z]{2,3}(?:_[A-Z]{2})?(?=$|[:.@])/g) ?? [];
  const locale = tagsIn(LC_ALL || LC_MESSAGES || LANG);
  return locale.length > 0 ? [...tagsIn(LANGUAGE), ...locale] : [];
}

async function searchEachLine(engine: Engine, options: SearchOptions & VisitorOptions): Promise<void> {
  // What is wrong with the flags or the database is wrong for every line, and is said once.
  await engine.search("", options);
  const [{ createInterface }, { DecodeStream }] = await Promise.all([
    import("node:readline"),
    import("encoding-sniffer"),
  ]);
  const input = process.stdin.pipe(new DecodeStream({ transportLayerEncodingLabel: "utf-8", maxBytes: 2 }));
  for await (const query of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
    const result = await engine.search(query, options).catch((error) => {
      if (!(error instanceof ItsyError && error.code === "usage")) throw error;
      return { query, error: error.message, total: 0, hits: [] };
    });
    await printJson(result);
  }
}
