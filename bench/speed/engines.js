import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Engines } from "../../test/support/engines.js";

const TICKS_PER_SECOND = 100;

/** Runs PostgreSQL and OpenSearch for as long as `work` takes. The commands that it starts find OpenSearch by themselves. */
export async function withEngines(work, sharedBuffers) {
  const engines = await Engines.start({ heap: "2g", sharedBuffers });
  process.env.ITSY_OPENSEARCH = engines.opensearch;
  return work(engines).finally(() => engines.remove());
}

/** The processor time that each server has used. A connection to PostgreSQL counts once it has closed. */
export function cpuSecondsOf({ folder }) {
  const [postgres, opensearch] = ["postgres/postmaster.pid", "opensearch.pid"].map((file) => {
    const pid = Number.parseInt(readFileSync(join(folder, file), "utf8"), 10);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
    return [pid, ...children].reduce((sum, one) => sum + ticksOf(one), 0) / TICKS_PER_SECOND;
  });
  return { postgres, opensearch };
}

/** Of a process and its children that have ended: fields 14 to 17 in proc(5). */
function ticksOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
}

/** Without replicas. A merge drops replaced pages, and the copy of each request that OpenSearch keeps for recovery. */
export async function indexBytesOf(engines, db, { merged }) {
  const [{ name }] = await engines.query(db, "SELECT name FROM itsy.search_index");
  const index = `${engines.opensearch}/${name}`;
  for (const step of merged ? ["_flush", "_forcemerge?max_num_segments=1", "_refresh", "_flush"] : ["_flush"])
    await fetch(`${index}/${step}`, { method: "POST" });
  const segments = await (await fetch(`${engines.opensearch}/_cat/segments/${name}?format=json&bytes=b`)).json();
  return segments.reduce((sum, { size }) => sum + Number(size), 0);
}
