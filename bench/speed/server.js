import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buildCorpus } from "./corpus.js";
import { withGeneratedSite } from "./generated.js";
import { ITSY, report, timed } from "./measure.js";

/** Runs `itsy serve` for as long as `work` takes. `memory` reads a field of Linux's status file, in megabytes. */
export async function withServer(db, sources, work) {
  const child = spawn(
    process.execPath,
    [ITSY, "serve", ...sources, "--db", db, "--port", "0", "--rate-limit", "0", "--json"],
    {
      stdio: ["ignore", "pipe", "ignore"],
    },
  );
  const { url } = JSON.parse((await once(createInterface(child.stdout), "line"))[0]);
  const memory = (field) =>
    (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) * 1024) / 1e6;
  return work(url, memory).finally(() => once(child.kill() && child, "close"));
}

const wrkScript = (queries) => `
local paths = {}
for line in io.lines(${JSON.stringify(queries)}) do paths[#paths + 1] = "/api/search?q=" .. line:gsub(" ", "+") end
request = function() return wrk.format(nil, paths[math.random(#paths)]) end
done = function(summary, latency)
  local e = summary.errors
  io.write(string.format('{"rate": %f, "p99": %f, "bad": %d}', summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1000, e.connect + e.read + e.write + e.status + e.timeout))
end`;

export async function benchServer(folder) {
  const { db, words } = await buildCorpus(["postgres"], folder);
  const lua = join(folder, "queries.lua");
  writeFileSync(lua, wrkScript(words));
  const load = async (url, seconds) => {
    const { stdout } = await timed("wrk", ["-t1", "-c64", `-d${seconds}s`, "--timeout", "10s", "-s", lua, url]);
    return JSON.parse(stdout.slice(stdout.lastIndexOf("{")));
  };
  const describe = (work, { rate, p99, bad }) =>
    console.log(`${work}: ${Math.round(rate)} searches a second, p99 ${Math.round(p99)} ms, ${bad} failed`);

  await withServer(db, [], async (url, memory) => {
    await load(url, 60);
    const warm = memory("VmRSS");
    describe("64 connections for 60 s", await load(url, 60));
    report("Memory afterwards", "MB", [memory("VmRSS")], { peer: "after warm-up", theirs: [warm], atMost: 1.1 });
  });
  await withGeneratedSite(1_000_000, (site) =>
    withServer(db, [site], async (url) => {
      describe("The same during a crawl", await load(url, 60));
      console.log(
        `It had ${/^itsy_pages (\d+)/m.exec(await (await fetch(`${url}/metrics`)).text())[1]} pages by then.`,
      );
    }),
  );
}
