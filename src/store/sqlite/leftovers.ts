import { ROLES } from "../crawl.ts";
import { decodeTargets } from "../link-targets.ts";
import type { Connection } from "./connection.ts";

/**
 * Forgets what a crawl noted of pages that have gone and that nothing links to, which the next crawl would do. A sweep
 * then deletes their URLs.
 */
export function forgetUnlinked(c: Connection): void {
  const unlinked = new Set(
    c.column<number>(
      `SELECT id FROM urls WHERE version IS NULL
         AND id NOT IN (SELECT redirect FROM urls WHERE redirect IS NOT NULL)`,
    ),
  );
  for (const bytes of c.db.prepare<[], Uint8Array>("SELECT targets FROM links").pluck().iterate())
    for (const target of decodeTargets(bytes).targets) unlinked.delete(target);
  c.run(
    `DELETE FROM entries WHERE held = 0 AND queued_on IS NULL AND role = ${ROLES.indexOf("page")}
       AND source IN (SELECT id FROM sources WHERE kind = 'web') AND url IN (SELECT value FROM json_each(?))`,
    JSON.stringify([...unlinked]),
  );
}

/** Forgets the pauses of hosts that no URL is on. */
export function forgetUnusedHosts(c: Connection): void {
  c.run("DELETE FROM pauses WHERE NOT EXISTS (SELECT 1 FROM urls WHERE instr(url, host))");
}
