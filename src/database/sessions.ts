import type { SessionDatabase } from "../storage/session-database.ts";
import { SqliteSessionDatabase, sessionsPath } from "../storage/sqlite/session-database.ts";
import { isCluster, type Location } from "./location.ts";

/** Nothing is opened until the first statement. */
export async function openSessionDatabase(
  { db }: Location,
  onUnwritable: (path: string) => void,
): Promise<SessionDatabase> {
  if (!isCluster(db)) return new SqliteSessionDatabase(sessionsPath(db), onUnwritable);
  return (await import("../cluster/postgres/session-database.ts")).postgresSessionDatabase(db);
}
