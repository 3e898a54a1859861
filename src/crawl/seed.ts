import { withoutAssets } from "../extract/links.ts";
import { isInterstitial, type Wall } from "../extract/walls.ts";
import type { Task } from "../store/crawl.ts";
import type { SourceStore } from "../store/sources.ts";
import { hostnameOf } from "../url/parts.ts";
import { folderOf } from "../url/scope.ts";
import { looksLikeLogin } from "../url/shape.ts";
import { settleRoot } from "./boundary.ts";
import { cureFor } from "./diagnosis.ts";
import { type Finding, refused } from "./finding.ts";
import type { Profiles } from "./profiles.ts";
import type { SourceRun } from "./source-run.ts";
import { NEVER, type Visits } from "./visits.ts";

export interface SeedTools {
  visits: Visits;
  sources: SourceStore;
  profiles: Profiles;
  /** When this crawl was started. A seed is asked again even when a crawl resumes. */
  startedAt: number;
  notify(message: string): void;
}

/** Follows a source's seed to its page, and settles its scope. Returns that page's URL, or sets the source's error. */
export async function readSeed(run: SourceRun, tools: SeedTools): Promise<string | null> {
  const { source } = run.profile;
  const seed = tools.profiles.tokens.mask(source.seed);
  let url = seed;
  let freshSince = tools.startedAt;
  for (;;) {
    run.seedRoute.push(url);
    const task: Task = { source: source.id, url, role: "seed", depth: 0, barrenRun: 0, held: source.root !== null };
    const { found, next } = await tools.visits.visit(run, task, {
      freshSince,
      review: (seen) => review(run, task.url, seen, tools),
    });
    if (next) {
      url = next.url;
      freshSince = next.mustFetch ? NEVER : tools.startedAt;
    } else if (
      url === seed &&
      found.miss?.reason === "dns" &&
      source.options.isBareDomain &&
      !hostnameOf(url).startsWith("www.")
    ) {
      url = url.replace("://", "://www.");
    } else {
      run.seedWall = found.wall;
      const cause = found.refusal ?? found.miss;
      if (!cause) return url;
      const route = url === seed || cause.reason === "redirect-loop" ? "" : `, which leads to ${url}`;
      const cure = found.wall
        ? `; ${cureFor(found.wall, run.profile)}`
        : cause.reason === "http-status"
          ? "; check the address, or try again later"
          : "";
      run.error = `cannot read ${seed}${route}: ${cause.detail}${cure}`;
      return null;
    }
  }
}

function walledOff(wall: Wall | null): Finding {
  return { ...refused({ reason: "wall", detail: "it is not the site itself" }), wall };
}

async function review(
  { profile }: SourceRun,
  url: string,
  found: Finding,
  { sources, profiles, notify }: SeedTools,
): Promise<Finding> {
  const { source, boundary } = profile;
  if (found.kind === null) return found;
  const isListing = found.kind === "feed" || found.kind === "sitemap";
  if (url !== profiles.tokens.mask(source.seed) && !isListing) {
    // A scope that moved to a login page would stay there for good.
    if (found.wall === "login" || (found.wall !== null && looksLikeLogin(url)))
      return { ...refused({ reason: "wall", detail: "it is a login page" }), wall: "login" };
    if (source.root !== null && !boundary.inScope(url)) {
      if (isInterstitial(found.wall)) return walledOff(found.wall);
      return refused({
        reason: "out-of-scope",
        detail: `that is outside its scope, ${boundary.description}; if the site has moved, crawl the new address`,
      });
    }
  }
  if (source.root !== null && isListing === source.isListing) return found;
  // A blog that has died often leaves a parked page at its feed's address.
  if (source.isListing) {
    const cure = found.wall ? "" : '; if it stays so, "itsy remove" the source and crawl its new address';
    const detail = `it was a feed or sitemap, and now shows a page${cure}`;
    return { ...refused({ reason: "unsupported-type", detail }), wall: found.wall };
  }
  const { root, hasMoved } = settleRoot(source.seed, url, isListing ? [] : withoutAssets(found.links), profile.options);
  // A page that only stands in for the site says nothing of where the site is, so a later crawl settles that.
  if (isInterstitial(found.wall)) {
    if (hasMoved) return walledOff(found.wall);
    if (root === folderOf(source.seed)) return found;
  }
  profile.update(await sources.save({ ...source, root: source.root ?? root, isListing }));
  profiles.update(profile);
  // A list of hundreds of feeds would say the same for each.
  if (!profile.boundary.isListedOnly)
    notify(`${source.name}: ${hasMoved ? `it leads to ${url}, so ` : ""}the scope is ${profile.boundary.description}`);
  return found;
}
