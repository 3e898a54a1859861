import { type Command, Option } from "commander";
import { repeated, wholeNumber } from "./context.ts";

/** The flags of `crawl`, which `serve` takes too. */
export function addCrawlFlags(command: Command): Command {
  // Commander would take it for the opposite of --ignore, and store both under one name.
  const noIgnore = new Option("--no-ignore", "read no .gitignore or .itsyignore");
  noIgnore.negate = false;
  return command
    .option("--seeds <file>", "read sources from a file, one a line or OPML", repeated)
    .optionsGroup("What to take:")
    .option("--scope <scope>", "path, host, domain or web (default: path)", (scope) => scope.toLowerCase())
    .option("--include <glob>", "take only URLs that match; repeatable", repeated)
    .option("--exclude <glob>", "leave out URLs that match; repeatable", repeated)
    .option("--max-pages <n>", "the most pages that a source holds (default: 1,000 in web scope)", wholeNumber)
    .option("--max-depth <n>", "the most links away from the seed, or levels into a folder", wholeNumber)
    .option("--max-age <time>", "skip pages fetched more recently than this, such as 7d")
    .option("--assets", "also keep images, styles, scripts and fonts, for a mirror or an archive")
    .option("--allow-private", "follow links to private addresses that no seed names")
    .option("--ignore-robots", "ignore robots.txt and robots tags, on a site of your own")
    .optionsGroup("How to fetch:")
    .option("--delay <ms>", "the least gap between requests to a host (default: 250; 0 for loopback)", wholeNumber)
    .option("--concurrency <n>", "requests in flight in all (default: 64)", wholeNumber)
    .option("--per-host <n>", "requests in flight to a host with no delay (default: 8)", wholeNumber)
    .option("--timeout <ms>", "for one whole response (default: 30000)", wholeNumber)
    .option("--retries <n>", "after the first try (default: 2)", wholeNumber)
    .option("--max-bytes <n>", "for one body, unpacked (default: 32 MiB)", wholeNumber)
    .option("--header <header>", "'Name: value' for the seed's origin; repeatable; the value is never stored", repeated)
    .option("--cookies <file>", "a Netscape cookie file for the seed's origin")
    .option("--user-agent <text>", "the User-Agent header")
    .option("--render", "run each page's scripts in Chromium")
    .optionsGroup("For folders:")
    .option("--watch", "after the crawl, follow changes until Ctrl-C")
    .option("--base-url <url>", "report a built site's files under its public address")
    .addOption(noIgnore)
    .option("--secrets", "also take keys and credentials, which are otherwise skipped")
    .optionsGroup("How to index:")
    .option("--name <name>", "what hits and source: call it")
    .option("--language <tag>", "for pages that state none and whose text does not tell (default: en)")
    .option("--content <selector>", "a CSS selector for the main content")
    .option("--ignore <selector>", "a CSS selector for what is not content; repeatable", repeated)
    .option("--force", "allow a refresh that removes or overwrites much of a source")
    .option("--reset", "forget the flags that the source remembers");
}
