import { existsSync } from "node:fs";
import { isCluster, type Location } from "../../database/location.ts";
import {
  type Period,
  type RevisedSearch,
  SearchLog,
  type SearchReport,
  searchLogPath,
} from "../../storage/sqlite/search-log.ts";
import { type EventChannel, type EventListener, localChannel } from "./events.ts";

/** Where a server's searches go: a file beside its database, or a cluster's PostgreSQL. */
export interface LogTarget {
  /** A search that is written again replaces itself. What is older than `keepMs` is deleted. */
  write(searches: RevisedSearch[], keepMs: number): Promise<void>;
  close(): Promise<void>;
}

export async function openLogTarget({ db }: Location): Promise<LogTarget> {
  if (isCluster(db)) return new (await import("../../cluster/postgres/search-log.ts")).PostgresSearchLog(db);
  return (await import("./log-file.ts")).fileTarget(searchLogPath(db));
}

export async function openEventChannel(
  { db }: Location,
  listener: EventListener,
  onError: (error: unknown) => void,
): Promise<EventChannel> {
  if (!isCluster(db)) return localChannel(listener);
  const { Broadcast } = await import("../../cluster/postgres/broadcast.ts");
  return new Broadcast(db, "itsy_searches", listener, onError);
}

/** Null if nothing was ever logged. */
export async function queryLog({ db }: Location, period: Period, limit: number): Promise<SearchReport | null> {
  if (isCluster(db)) {
    const log = new (await import("../../cluster/postgres/search-log.ts")).PostgresSearchLog(db);
    return log.report(period, limit).finally(() => log.close());
  }
  const path = searchLogPath(db);
  if (!existsSync(path)) return null;
  const log = new SearchLog(path);
  try {
    log.expire();
    return log.report(period, limit);
  } finally {
    log.close();
  }
}
