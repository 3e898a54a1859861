// Why a crawl ended empty, or nearly so.
import type { Wall } from "../extract/walls.ts";
import type { Store } from "../store/store.ts";
import { hostnameOf, hostOf } from "../url/parts.ts";
import { domainOf } from "../url/scope.ts";
import { looksLikeLogin } from "../url/shape.ts";
import type { Profile } from "./profile.ts";

/** A source with no more pages than this is worth explaining. */
export const NEARLY_EMPTY = 3;

export function cureFor(wall: Wall, { credentials, options }: Profile): string {
  const login = credentials.areGiven
    ? "the --header or --cookies given may have expired, and go only to the seed's own origin"
    : "log in with --cookies FILE or --header";
  switch (wall) {
    case "login":
      return `the site asks for a login: ${login}`;
    case "bot-check":
      return `the site may be a bot wall, or want a login: ask its owner to allow the --user-agent, or ${login}`;
    case "consent":
      return "the site asks for consent first: accept in a browser, and pass its cookies with --cookies FILE";
    case "needs-scripts":
      return options.render
        ? "the page stays empty even with its JavaScript run"
        : "the page seems to need JavaScript: crawl it with --render";
    case "maintenance":
      return "the site is down for maintenance: try again later";
    case "error":
      return "the site shows an error: try again later";
    case "not-found":
      return 'the page says "not found": check the address';
  }
}

const CURES: readonly [reason: string, cure: string][] = [
  ["robots", "robots.txt forbids them; --ignore-robots is for your own site"],
  ["noindex", "they are marked noindex, by a robots meta tag or header; --ignore-robots is for your own site"],
  ["nofollow", "the links to them are marked nofollow; --ignore-robots is for your own site"],
  ["excluded", "--include or --exclude leaves them out; --reset forgets both"],
  ["ignored", 'they are hidden, or an ignore file names them; "itsy why" with a path says which'],
  ["symlink", "they are symbolic links, which are not followed; crawl the folder that they lead to"],
  ["private-address", "they are on private addresses; --allow-private allows them"],
  ["blocked", 'they are blocked; "itsy unblock" lets them in'],
];

/** The likeliest cause, with its cure, or null if the site may simply be small. */
export async function diagnose(store: Store, profile: Profile, seedWall: Wall | null): Promise<string | null> {
  const { source, options } = profile;
  if (seedWall) return cureFor(seedWall, profile);
  const { skipped, failed, pages } = await store.reports.tally([source.id]);
  const urls = (count: number): string => (count === 1 ? "1 URL" : `${count} URLs`);
  for (const [reason, cure] of CURES) if (skipped[reason]) return `${urls(skipped[reason])} skipped: ${cure}`;

  const [reason] = Object.keys(failed);
  const report =
    reason && failed[reason] > pages
      ? await store.reports.url((await store.reports.example(source.id, reason)) ?? "")
      : null;
  if (report) {
    const wall = report.status === 401 ? "login" : report.status === 403 ? "bot-check" : null;
    return `${urls(failed[reason])} failed, such as ${report.url}: ${report.detail}${wall ? `; ${cureFor(wall, profile)}` : ""}`;
  }
  if (skipped.redirect) {
    const { redirect } = (await store.reports.url((await store.reports.example(source.id, "redirect")) ?? "")) ?? {};
    if (redirect && looksLikeLogin(redirect)) return `its pages redirect to ${redirect}; ${cureFor("login", profile)}`;
  }
  return skipped["out-of-scope"] && options.maxDepth > 0 ? widerScope(store, profile, skipped["out-of-scope"]) : null;
}

async function widerScope(store: Store, { source, boundary }: Profile, count: number): Promise<string> {
  const home = source.root ?? source.seed;
  let scope = "web";
  for await (const entries of store.crawl.entries(source.id)) {
    for (const { url } of entries.filter(({ refusal }) => refusal === "out-of-scope")) {
      if (hostOf(url) === hostOf(home)) scope = "host";
      else if (scope === "web" && domainOf(hostnameOf(url)) === domainOf(hostnameOf(home))) scope = "domain";
    }
  }
  return `${count === 1 ? "1 link leads" : `${count} links lead`} out of its scope, ${boundary.description}; --scope ${scope} follows them`;
}
