// How one command's sources become part of the shared crawl, and how a member makes that crawl's sources its own.
import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { SourceOptions } from "../../crawl/options.ts";
import { Profile } from "../../crawl/profile.ts";
import { Profiles } from "../../crawl/profiles.ts";
import type { Agenda, Assignment } from "../../store/crew.ts";
import type { Source } from "../../store/sources.ts";
import { hostnameOf } from "../../url/parts.ts";
import type { CrawlRequest } from "../crawl-request.ts";
import { equip } from "../prepare.ts";
import { withoutSecrets } from "../remembered.ts";
import type { Chosen } from "../run.ts";
import { lackOfSecrets, type Selected } from "../selection.ts";

type Assigned = Agenda["assignments"][number];

/** A source of the shared crawl, as this member can crawl it. Its profile has a fault if it cannot. */
export interface Share extends Chosen {
  assignment: Assigned;
}

/**
 * The sources that this command adds to the agenda, or gives other options. A command that names none joins a running
 * crawl as it is, and brings only the sources that are new in its configuration.
 */
export function newcomers(
  selected: readonly Selected[],
  { assignments }: Agenda,
  request: CrawlRequest,
  mayChange: boolean,
): Selected[] {
  const assigned = new Map(assignments.map((assignment) => [assignment.source, assignment]));
  const isJoining = request.named.length === 0 && assignments.length > 0;
  return selected.flatMap((one) => {
    const old = assigned.get(one.source.id ?? 0);
    if (!one.isChosen || (isJoining && !old && one.source.id !== undefined)) return [];
    if (!old) return one;
    const { header, cookies } = one.options;
    const options = { ...(request.reset ? one.options : old.options), ...request.flags, header, cookies };
    const isChanged = !isDeepStrictEqual(publicPartOf(options), publicPartOf(old.options));
    const isDue = old.seedHost === null ? !isJoining && isToBeReadAgain(one.source, isChanged) : isChanged;
    return mayChange && isDue ? { ...one, options } : [];
  });
}

/** A file or folder that this crawl has read already. Only a walk tells if a folder has changed, and that is quick. */
function isToBeReadAgain({ seed, startedAt }: Selected["source"], hasNewOptions: boolean): boolean {
  const stats = statSync(seed, { throwIfNoEntry: false });
  return stats !== undefined && (hasNewOptions || stats.isDirectory() || stats.mtimeMs > (startedAt ?? 0));
}

function publicPartOf({ header: _, cookies: __, ...options }: SourceOptions): unknown {
  return JSON.parse(JSON.stringify(options));
}

export function assignmentOf({ profile, error, seedWall, force }: Chosen): Assignment {
  const { id, kind, seed } = profile.source;
  const seedHost = kind === "web" ? hostnameOf(seed) : null;
  return { source: id, options: { ...withoutSecrets(profile.given) }, force, seedHost, error, seedWall };
}

/** Every member crawls a source with the options of its assignment, and with its own secrets. */
export function sharesOf(
  selected: readonly Selected[],
  stored: readonly Source[],
  { assignments }: Agenda,
): { shares: Share[]; profiles: Profiles } {
  const assigned = new Map(assignments.map((assignment) => [assignment.source, assignment]));
  const own = new Map(selected.map((one) => [one.source.id, one]));
  const shares: Share[] = [];
  const web: Profile[] = [];
  for (const source of stored) {
    const [mine, assignment] = [own.get(source.id), assigned.get(source.id)];
    if (!mine) continue;
    const options = assignment ? withSecrets(assignment.options, mine.options) : mine.options;
    const { credentials, fault } = equip({ ...mine, options, fault: mine.fault ?? lackOfSecrets(options) });
    const profile = new Profile(source, options, credentials, fault);
    if (source.kind === "web") web.push(profile);
    if (assignment) shares.push({ ...assignment, profile, assignment, error: source.error ?? assignment.error });
  }
  return { shares, profiles: new Profiles(web) };
}

/** A header that this member was not given stays a bare name, which is a fault. */
function withSecrets(shared: SourceOptions, { header = [], cookies = shared.cookies }: SourceOptions): SourceOptions {
  const nameOf = (line: string): string => line.split(":", 1)[0].trim().toLowerCase();
  const lacking = (shared.header ?? []).filter((name) => !header.some((line) => nameOf(line) === nameOf(name)));
  return { ...shared, header: [...header, ...lacking], cookies };
}
