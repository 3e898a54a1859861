// A mixed folder with known phrases: how many of them itsy and Recoll find, and how long each takes to index it.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "../../dist/index.js";
import { itsy, removeDatabase, repeat, report, timed } from "./measure.js";
import { writeMixedFolder } from "./mixed-folder.js";

const CACHE = fileURLToPath(new URL("../.cache/desktop", import.meta.url));
const FILES = join(CACHE, "files");

function knownPhrases() {
  const list = join(CACHE, "phrases.json");
  if (!existsSync(list)) {
    rmSync(CACHE, { recursive: true, force: true });
    writeFileSync(list, JSON.stringify(writeMixedFolder(FILES, join(CACHE, "work"))));
  }
  return JSON.parse(readFileSync(list, "utf8"));
}

export async function benchDesktop(folder, runs) {
  const phrases = knownPhrases();
  const [db, config] = [join(folder, "itsy.db"), join(folder, "recoll")];
  mkdirSync(config);
  writeFileSync(join(config, "recoll.conf"), `topdirs = ${FILES}\nloglevel = 1\n`);
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  const pairs = await repeat(runs, async () => {
    removeDatabase(db);
    return [await itsy(db, "crawl", FILES), await timed("recollindex", ["-c", config, "-z"], { env })];
  });
  const compare = (work, unit, name, target) => {
    const [ours, theirs] = [0, 1].map((side) => pairs.map((pair) => pair[side][name]));
    report(work, unit, ours, { peer: "Recoll", theirs, ...target });
  };
  compare(`indexing ${new Set(phrases.map(({ path }) => path)).size} files`, "s", "seconds", { atMost: 1 });
  compare("its processor time", "s", "cpuSeconds");
  if (existsSync(join(config, "missing")))
    console.log(`Recoll lacks: ${readFileSync(join(config, "missing"), "utf8")}`);

  const engine = await open(db);
  const counts = {};
  const all = { phrases: 0, itsy: 0, Recoll: 0, "Recoll alone": 0 };
  for (const { kind, path, phrase } of phrases) {
    const { hits } = await engine.search(`"${phrase}"`, { correct: false });
    // A Maildir's file changes its name after the colon.
    const isInItsy = hits.some(({ url }) => decodeURIComponent(url).includes(path.replace(/\/cur\/.*/, "/")));
    const isInRecoll = execFileSync("recollq", ["-c", config, "-b", `"${phrase}"`], { env }).includes(path);
    counts[kind] ??= { phrases: 0, itsy: 0, Recoll: 0, "Recoll alone": 0 };
    for (const row of [counts[kind], all])
      for (const [column, isCounted] of Object.entries({
        phrases: true,
        itsy: isInItsy,
        Recoll: isInRecoll,
        "Recoll alone": isInRecoll && !isInItsy,
      }))
        row[column] += Number(isCounted);
  }
  await engine.close();
  console.table({ ...counts, all });
}
