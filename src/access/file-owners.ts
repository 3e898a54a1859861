import { execFile } from "node:child_process";
import type { Stats } from "node:fs";
import { promisify } from "node:util";
import { principalOf } from "../config/principals.ts";
import { type BytePath, toText } from "../sources/folder/paths.ts";

const KEPT_MS = 5 * 60_000;
/** Both ids on one line, and then each name on its own. GNU's `stat` and BSD's differ. */
const FORMAT = process.platform === "linux" ? ["-c", "%u:%g\n%U\n%G"] : ["-f", "%u:%g%n%Su%n%Sg"];

interface Owners {
  user: string;
  group: string;
}

const known = new Map<string, { until: number; owners: Promise<Owners> }>();

/**
 * A file's owner and group as principals, each by its number if it has no name. Node cannot name an id. `stat` asks the
 * system's directory, so accounts in LDAP or Active Directory count too.
 */
export function ownersOf(path: BytePath, { uid, gid }: Stats): Promise<Owners> {
  const [key, argument] = [`${uid}:${gid}`, toText(path)];
  const named = (user?: string, group?: string): Owners => ({
    user: principalOf("user", user && user !== "UNKNOWN" ? user : `${uid}`),
    group: principalOf("group", group && group !== "UNKNOWN" ? group : `${gid}`),
  });
  const kept = known.get(key);
  if (kept && (kept.until > performance.now() || argument === null)) return kept.owners;
  if (argument === null) return Promise.resolve(named());
  const owners = promisify(execFile)("stat", [...FORMAT, argument]).then(
    ({ stdout }) => {
      const [ids, user, group] = stdout.split("\n");
      // The file may have changed hands meanwhile.
      return ids === key ? named(user, group) : named();
    },
    () => named(),
  );
  known.set(key, { until: performance.now() + KEPT_MS, owners });
  return owners;
}
