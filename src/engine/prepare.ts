// The start of a crawl: which sources it is about, and their queues.
import { ItsyError } from "../base/errors.ts";
import { redraw, trim } from "../crawl/narrow.ts";
import { Credentials } from "../crawl/net/credentials.ts";
import { Profile } from "../crawl/profile.ts";
import { Profiles } from "../crawl/profiles.ts";
import { findChromium, NO_CHROMIUM } from "../crawl/render/chromium.ts";
import type { SourceStore } from "../store/sources.ts";
import { NOTHING_TO_WATCH } from "./crawl-request.ts";
import { lastingLimitsOf } from "./remembered.ts";
import type { Chosen, Run } from "./run.ts";
import { type Selected, selectSources } from "./selection.ts";
import { verdictOn } from "./settle.ts";

export async function select({ backend, request }: Run): Promise<Selected[]> {
  const selected = selectSources(await backend.store.sources.list(), request);
  if (selected.length > 0) return selected;
  throw new ItsyError("usage", 'there is no source to crawl; name one, as in "itsy crawl https://example.com/docs/"');
}

/** The seeds of the chosen folders. */
export function foldersIn(selected: readonly Selected[], areWatched: boolean): string[] {
  const folders = selected.filter(({ source, isChosen }) => isChosen && source.kind === "folder");
  if (areWatched && folders.length === 0) throw new ItsyError("usage", NOTHING_TO_WATCH);
  return folders.map(({ source }) => source.seed);
}

/** The chosen sources are saved, with what they are to remember. */
export async function choose(
  run: Run,
  selected: readonly Selected[],
): Promise<{ chosen: Chosen[]; profiles: Profiles }> {
  const { sources } = run.backend.store;
  const all: Profile[] = [];
  const chosen: Chosen[] = [];
  for (const { source, options, isChosen, fault: lack } of selected) {
    const { credentials, fault } = equip({ source, options, isChosen, fault: lack });
    // A source that cannot run keeps its options, and shows why it has failed.
    if (isChosen && fault !== null && source.id !== undefined) await noteFault(sources, source.id, fault);
    const isSaved = source.id === undefined || (isChosen && fault === null);
    const profile = new Profile(
      isSaved ? await sources.save(source) : { ...source, id: source.id ?? 0 },
      // A page in a mirror needs its assets, whichever source's options it is fetched with.
      run.request.downloads ? { ...options, assets: true, downloads: true } : options,
      credentials,
      fault,
    );
    if (source.kind === "web") all.push(profile);
    if (isChosen) chosen.push({ profile, error: fault, seedWall: null, force: run.request.force });
  }
  return { chosen, profiles: new Profiles(all) };
}

async function noteFault(sources: SourceStore, id: number, error: string): Promise<void> {
  const stored = (await sources.list()).find((source) => source.id === id);
  if (stored) await sources.save({ ...stored, error });
}

/** Starts a source's crawl, unless one is unfinished, and drops what its options no longer take in. */
export async function begin(run: Run, chosen: Chosen): Promise<void> {
  const { backend, meter, startedAt } = run;
  const { crawl, sources } = backend.store;
  const { profile } = chosen;
  const { source, boundary } = profile;
  const isUnfinished = source.kind === "web" && source.startedAt !== null && source.finishedAt === null;
  // The site may have recovered since a refresh that was going wrong was stopped.
  const isSpoilt = isUnfinished && (await verdictOn(run, { ...chosen, force: false })).isRejected;
  if (isSpoilt) await crawl.takeBack(source.id);
  const resumes = isUnfinished && !isSpoilt;
  // A folder has no queue, and its walk holds each file against the options.
  const isWalked = source.kind === "folder";
  if (!resumes && !isWalked) await crawl.begin(source.id);
  const lasting = lastingLimitsOf(profile);
  const signature = lasting.differ ? boundary.signature + lasting.boundary.signature : boundary.signature;
  if (source.options.boundary !== signature) {
    if (!isWalked) meter.removed += await redraw(crawl, source.id, boundary, lasting.boundary);
    meter.removed += await trim(crawl, source.id, lasting.maxPages);
  }
  profile.update(
    await sources.save({
      ...source,
      ...(!resumes && { startedAt, finishedAt: null }),
      error: null,
      options: { ...source.options, boundary: signature },
    }),
  );
}

export function equip({ source, options, fault }: Selected): { credentials: Credentials; fault: string | null } {
  const none = new Credentials(source.seed, [], undefined);
  if (source.kind !== "web" || fault !== null) return { credentials: none, fault };
  if (options.render && !findChromium()) return { credentials: none, fault: NO_CHROMIUM };
  try {
    return { credentials: new Credentials(source.seed, options.header ?? [], options.cookies), fault: null };
  } catch (error) {
    if (!(error instanceof ItsyError)) throw error;
    return { credentials: none, fault: error.message };
  }
}
