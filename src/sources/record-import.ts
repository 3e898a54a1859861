import { sumOf } from "../base/collections.ts";
import { codeOf, messageOf } from "../base/errors.ts";
import { pageLimit } from "../crawl/boundary.ts";
import type { Profile } from "../crawl/profile.ts";
import { encodeLinkTexts } from "../extract/links.ts";
import type { Cause, Entry, Visit } from "../store/crawl.ts";
import type { Workers } from "../workers/workers.ts";
import type { ImportSetup } from "./intake.ts";
import { readJsonLines } from "./json-lines.ts";
import type { KeyedDocument } from "./record.ts";

const BATCH = { records: 500, characters: 2 ** 20 };

function lengthOf({ document }: KeyedDocument): number {
  return document.title.length + sumOf(document.blocks, ({ text }) => text.length);
}

function entryOf(source: number, url: string): Entry {
  return { source, url, role: "page", depth: 0, barrenRun: 0 };
}

/** Makes records ready for the store, as visits that found them. */
export async function toVisits(
  workers: Workers,
  source: number,
  records: readonly KeyedDocument[],
  language: string,
): Promise<Visit[]> {
  const packed = await workers.run(
    "packDocuments",
    { documents: records.map(({ document }) => document), language },
    sumOf(records, lengthOf),
  );
  const noResponse = {
    status: null,
    headers: {},
    body: null,
    rendered: null,
    bodyHash: "",
    recipeHash: "",
    wall: null,
  };
  const noLinks = { links: { urls: [], flags: [] }, linkTexts: encodeLinkTexts([]) };
  return records.map(({ url }, i) => ({
    entry: entryOf(source, url),
    outcome: {
      kind: "changed",
      version: { kind: "page", document: packed[i], ...noResponse, ...noLinks },
      barren: false,
    },
    refusal: null,
  }));
}

/** The function is to be asked once for each record, in the file's order. */
function refusalsFor({ boundary, options }: Profile): (url: string) => Cause | null {
  let admitted = 0;
  return (url) =>
    boundary.refusalOf({ url, role: "page", depth: 0 }) ??
    (admitted++ < options.maxPages ? null : pageLimit(options.maxPages));
}

/** Reads a source's JSON Lines file into the store. Unless all of it can be read, no record is taken to be gone. */
export async function importRecords(setup: ImportSetup): Promise<{ error: string | null; badLines: number }> {
  const { store, profile, signal } = setup;
  const { source, options } = profile;
  const refusalOf = refusalsFor(profile);
  let batch: KeyedDocument[] = [];
  let length = 0;
  let firstProblem = "";
  let badLines = 0;
  let error: string | null = null;
  try {
    for await (const line of readJsonLines(source.seed, options.maxBytes)) {
      if ("problem" in line) {
        firstProblem ||= `line ${line.number} of ${source.seed}: ${line.problem}`;
        badLines++;
        continue;
      }
      length += lengthOf(line);
      if (batch.push(line) < BATCH.records && length < BATCH.characters) continue;
      signal.throwIfAborted();
      await storeBatch(setup, batch, refusalOf);
      [batch, length] = [[], 0];
    }
  } catch (thrown) {
    if (!(thrown instanceof Error && "syscall" in thrown)) throw thrown;
    error = `cannot read ${source.seed} (${codeOf(thrown) === "ENOENT" ? "there is no such file" : messageOf(thrown)}); check the path`;
  }
  await storeBatch(setup, batch, refusalOf);
  if (badLines > 0)
    error ??= `${firstProblem}; mend ${badLines === 1 ? "it" : `it and ${badLines - 1} more`}, then crawl again`;
  if (error === null) await store.loseUnvisited(source.id);
  return { error, badLines };
}

async function storeBatch(
  { store, workers, profile: { source, recipe }, onStored }: ImportSetup,
  records: readonly KeyedDocument[],
  refusalOf: (url: string) => Cause | null,
): Promise<void> {
  const refused: Visit[] = [];
  const admitted = records.filter(({ url }) => {
    const refusal = refusalOf(url);
    if (refusal) refused.push({ entry: entryOf(source.id, url), outcome: null, refusal });
    return !refusal;
  });
  const visits = [...(await toVisits(workers, source.id, admitted, recipe.language)), ...refused];
  await onStored(visits, await store.commit(visits, []));
}
