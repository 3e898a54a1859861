// How one command's sources are added to the shared crawl's plan, and how a worker resolves the plan's sources.

import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { GivenOptions } from "../../config/defaults.ts";
import type { SourceOptions } from "../../config/option-types.ts";
import type { JobSource, JobSources } from "../../ingest/crawl-job.ts";
import type { CrawlRequest } from "../../ingest/crawl-request.ts";
import { lackOfSecrets, loadCredentials, type SelectedSource } from "../../ingest/selection.ts";
import { withoutCommands, withoutSecrets } from "../../sources/remembered-options.ts";
import { ResolvedSource } from "../../sources/resolved-source.ts";
import { headerNameOf } from "../../sources/web/net/credentials.ts";
import { WebSources } from "../../sources/web/web-sources.ts";
import type { Source } from "../../storage/sources.ts";
import { hostnameOf } from "../../url/parts.ts";
import type { CrawlPlan, SourceAssignment } from "./protocol.ts";

/** The plan's sources, as this worker can crawl them. One that it cannot has a fault. */
export interface AssignedSources extends JobSources {
  sources: (JobSource & { assignment: CrawlPlan["assignments"][number] })[];
}

/**
 * The sources that this command adds to the plan, or gives other options. A command that names none joins a running
 * crawl as it is, and brings only the sources that are new in its configuration.
 */
export function sourcesToAssign(
  selected: readonly SelectedSource[],
  { assignments }: CrawlPlan,
  request: CrawlRequest,
  mayChange: boolean,
): SelectedSource[] {
  const assigned = new Map(assignments.map((assignment) => [assignment.source, assignment]));
  const isJoining = request.named.length === 0 && !request.due && assignments.length > 0;
  return selected.flatMap((one) => {
    const old = assigned.get(one.source.id ?? 0);
    if (!one.isChosen || (isJoining && !old && one.source.id !== undefined)) return [];
    if (!old) return one;
    const { header, cookies, login, convert, convertFolder } = one.options;
    const options = {
      ...(request.reset ? one.options : old.options),
      ...request.flags,
      header,
      cookies,
      login,
      ...(convert && { convert, convertFolder }),
    };
    const isChanged = !isDeepStrictEqual(publicPartOf(options), publicPartOf(old.options));
    const isDue = old.seedHost === null ? !isJoining && isToBeReadAgain(one.source, isChanged) : isChanged;
    return mayChange && isDue ? { ...one, options } : [];
  });
}

/** For a file or folder that this crawl has read already. Only a walk tells if a folder has changed, and that is quick. */
function isToBeReadAgain({ seed, startedAt }: SelectedSource["source"], hasNewOptions: boolean): boolean {
  const stats = statSync(seed, { throwIfNoEntry: false });
  return stats !== undefined && (hasNewOptions || stats.isDirectory() || stats.mtimeMs > (startedAt ?? 0));
}

function publicPartOf({ header: _, cookies: __, login: ___, ...options }: SourceOptions): unknown {
  return JSON.parse(JSON.stringify(withoutCommands(options)));
}

export function assignmentOf({ resolved, ...state }: JobSource): SourceAssignment {
  const { id, kind, seed } = resolved.source;
  return {
    ...state,
    source: id,
    options: withoutSecrets(resolved.given),
    seedHost: kind === "web" ? hostnameOf(seed) : null,
  };
}

/** Every worker crawls a source with the options in the plan, and with its own secrets. */
export function assignedSources(
  selected: SelectedSource[],
  stored: Source[],
  { assignments }: CrawlPlan,
): AssignedSources {
  const assigned = new Map(assignments.map((assignment) => [assignment.source, assignment]));
  const own = new Map(selected.map((one) => [one.source.id, one]));
  const [sources, web]: [AssignedSources["sources"], ResolvedSource[]] = [[], []];
  for (const source of stored) {
    const [mine, assignment] = [own.get(source.id), assigned.get(source.id)];
    if (!mine) continue;
    const options = assignment ? withSecrets(assignment.options, mine.options) : mine.options;
    const { credentials, fault } = loadCredentials({ ...mine, options, fault: mine.fault ?? lackOfSecrets(options) });
    const resolved = new ResolvedSource(source, options, credentials, fault);
    if (source.kind === "web") web.push(resolved);
    if (assignment) sources.push({ ...assignment, resolved, assignment, error: source.error ?? assignment.error });
  }
  return { sources, webSources: new WebSources(web) };
}

/** A header that this worker was not given stays a bare name, and a login has no fields. Either is a fault. */
function withSecrets(stored: SourceOptions, own: GivenOptions): GivenOptions {
  const shared = withoutCommands(stored);
  const { convert = shared.convert, convertFolder } = own;
  const { header = [], cookies = shared.cookies, login = shared.login } = own;
  const lacking = (shared.header ?? []).filter(
    (name) => !header.some((line) => headerNameOf(line) === headerNameOf(name)),
  );
  return { ...shared, header: [...header, ...lacking], cookies, login, convert, convertFolder };
}
