import { homedir } from "node:os";
import { resolve } from "node:path";
import { refuseUsage } from "../base/errors.ts";
import type { Config } from "../config/option-types.ts";

/** Where a database is. Either URL may hold a password, and belongs in no message. */
export interface Location {
  /** A file's path, or a `postgres://` URL. */
  db: string;
  opensearch?: string;
}

/** An OpenSearch that is only set in the environment or the configuration is ignored for a file. */
export function locate(db: string, opensearch: string | undefined, config: Config | undefined): Location {
  if (typeof db !== "string" || db === "") refuseUsage("the path of a database is needed, such as itsy.db");
  if (isCluster(db)) return { db, opensearch: opensearch ?? (process.env.ITSY_OPENSEARCH || config?.opensearch) };
  // Another way to name a server would otherwise become a file's name, with its password in it.
  if (/:\/\/|\bpassword\s*=/i.test(db)) refuseUsage("the database must be a file's path or a postgres:// URL");
  if (/^(?:file:)?:memory:/i.test(db.trim()))
    refuseUsage("itsy keeps no database in memory; give a file's path, in a temporary folder if need be");
  if (opensearch !== undefined)
    refuseUsage(
      'OpenSearch indexes a database in PostgreSQL; give --db postgres://…, or move a file there with "itsy export cluster"',
    );
  return { db: db.replace(/^~(?=[/\\])/, homedir) };
}

export function isCluster(db: string): boolean {
  return /^\s*postgres(?:ql)?:/i.test(db);
}

/** The absolute path of a database that is to be backed up or restored. */
export function backupPathOf({ db }: Location): string {
  if (isCluster(db))
    refuseUsage('a database in PostgreSQL is backed up with pg_dump; after pg_restore, run "itsy reindex"');
  return resolve(db);
}
