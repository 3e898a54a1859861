// A backup may be older than a rule of access, and to restore it must not open what has been shut since.
import type Database from "#sqlite";
import type { RememberedOptions } from "../sources/remembered-options.ts";
import type { StoredRestrictions } from "../storage/access.ts";
import { peek } from "../storage/sqlite/read-only-file.ts";
import type { SqliteStore } from "../storage/sqlite/store.ts";

interface LiveRules {
  restrictions: StoredRestrictions[];
  sources: { seed: string; options: string }[];
  records: { url: string; readers: string }[];
}

function readRules(db: Database.Database): LiveRules {
  return {
    restrictions: db.prepare<[], StoredRestrictions>("SELECT config, rules FROM restrictions").all(),
    sources: db.prepare<[], LiveRules["sources"][number]>("SELECT seed, options FROM sources").all(),
    records: db
      .prepare<[], LiveRules["records"][number]>(
        "SELECT urls.url, readers FROM entries JOIN urls ON urls.id = entries.url WHERE readers IS NOT NULL",
      )
      .all(),
  };
}

/** Gives `copy` the rules of the file at `path`. One that has been lifted since the backup returns with it. */
export async function carryRules(path: string, copy: SqliteStore): Promise<void> {
  // Ids are about to mean other pages, so no running server may take the rules that it knows for the same.
  const { connection } = copy;
  connection.write(() => connection.setSetting("readers_edition", Date.now()));
  const live = peek(path, readRules);
  if (!live) return;
  for (const restrictions of live.restrictions) await copy.access.saveRestrictions(restrictions);
  const optionsBySeed = new Map(live.sources.map(({ seed, options }) => [seed, options]));
  for (const { id, seed, options } of await copy.sources.list()) {
    const { flags, configured }: RememberedOptions = JSON.parse(optionsBySeed.get(seed) ?? "{}");
    const old: RememberedOptions = options;
    if (!flags?.readers && !configured?.readers) continue;
    await copy.sources.setOptions(id, {
      ...old,
      ...(flags?.readers && { flags: { ...old.flags, readers: flags.readers } }),
      ...(configured?.readers && { configured: { ...old.configured, readers: configured.readers } }),
    });
  }
  await copy.access.setRecordReaders(live.records);
}
