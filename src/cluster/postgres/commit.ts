import { addTo } from "../../base/collections.ts";
import { Commit } from "../../store/commit.ts";
import type { Offer, Receipt, Visit } from "../../store/crawl.ts";
import { loadBatch } from "./batch.ts";
import { addLanes } from "./lanes.ts";
import { BatchLedger } from "./ledger.ts";
import type { Session } from "./session.ts";
import { rowsOf, sql } from "./sql.ts";

/** The rows that all workers write come last, so that they are locked for the least time. */
export async function commit(
  session: Session,
  visits: readonly Visit[],
  offers: readonly Offer[],
  isFinal: boolean,
): Promise<Receipt> {
  const batch = await loadBatch(session, visits, offers);
  const ledger = new BatchLedger(batch);
  const receipt = new Commit(ledger, { ...batch, isFinal }).apply(visits, offers);
  await ledger.save(session);
  if (receipt.lanes.length > 0)
    await addLanes(session, rowsOf({ source: "integer", host: "text", priority: "integer" }, receipt.lanes));

  const gains = new Map<number, number>();
  for (const [i, { entry }] of visits.entries()) if (receipt.visits[i].newlyHeld) addTo(gains, entry.source);
  const gained = rowsOf(
    { id: "integer", gain: "integer" },
    Array.from(gains, ([id, gain]) => ({ id, gain })),
  );
  const { editions, pages } = ledger.growth;
  // The lock on the counters comes first, and so orders the locks on the assignments.
  await session.run(sql`
    WITH counted AS (
      UPDATE counters SET edition = edition + ${editions}, pages = pages + ${pages}, queued = queued + ${receipt.queueGrowth}
      RETURNING 1)
    UPDATE assignments SET held = held + gain FROM counted, ${gained} AS gained WHERE source = id`);
  return receipt;
}
