import { homedir } from "node:os";
import { ItsyError } from "../base/errors.ts";
import type { Workers } from "../workers/workers.ts";
import type { Backend } from "./backend.ts";
import type { Config } from "./config.ts";

/** Where a database is. Either URL may hold a password, and belongs in no message. */
export interface Location {
  /** A file's path, or a `postgres://` URL. */
  db: string;
  opensearch?: string;
}

export interface HomeSetup {
  location: Location;
  /** Whether it is an error to read a database that is not there. If not, that reads as empty. */
  mustExist: boolean;
  workers: Workers;
  notify(message: string): void;
}

/** Opens a database when it is first needed. */
export interface Home {
  exists(): Promise<boolean>;
  /** For reading. */
  existing(): Promise<Backend>;
  /** For writing: it makes the database if there is none. */
  created(): Promise<Backend>;
  backup(path: string): Promise<void>;
  restore(path: string): Promise<void>;
  close(): Promise<void>;
}

export function isCluster(db: string): boolean {
  return /^\s*postgres(?:ql)?:/i.test(db);
}

/** An OpenSearch that is only set in the environment or the configuration is passed over for a file. */
export function locate(db: string, opensearch: string | undefined, config: Config | undefined): Location {
  if (typeof db !== "string" || db === "")
    throw new ItsyError("usage", "the path of a database is needed, such as itsy.db");
  if (isCluster(db)) return { db, opensearch: opensearch ?? (process.env.ITSY_OPENSEARCH || config?.opensearch) };
  // Another way to name a server would otherwise become a file's name, with its password in it.
  if (/:\/\/|\bpassword\s*=/i.test(db))
    throw new ItsyError("usage", "the database must be a file's path or a postgres:// URL");
  if (/^(?:file:)?:memory:/i.test(db.trim()))
    throw new ItsyError(
      "usage",
      "itsy keeps no database in memory; give a file's path, in a temporary folder if need be",
    );
  if (opensearch !== undefined)
    throw new ItsyError(
      "usage",
      'OpenSearch indexes a database in PostgreSQL; give --db postgres://…, or move a file there with "itsy export cluster"',
    );
  return { db: db.replace(/^~(?=[/\\])/, homedir) };
}

/** The file that a server's log of searches is named after. A cluster has none, so its servers log where they are run. */
export function logBaseOf({ db }: Location): string {
  return isCluster(db) ? "itsy.db" : db;
}
