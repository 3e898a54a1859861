import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { sumOf } from "../../base/collections.ts";
import { codeOf, isSystemError, messageOf } from "../../base/errors.ts";
import { encodeLinkTexts } from "../../document/links.ts";
import { encodingOfFile } from "../../formats/decode.ts";
import type { ParserPool } from "../../formats/parser-pool.ts";
import type { Version, Visit } from "../../storage/visits.ts";
import { newEntry } from "../fetch-result.ts";
import type { ImportSetup } from "../import-pipeline.ts";
import { pageLimit } from "../scope.ts";
import { type KeyedDocument, readRecord, UnreadableReaders } from "./record.ts";

const BATCH = { records: 500, characters: 2 ** 20 };

function lengthOf({ document }: KeyedDocument): number {
  return document.title.length + sumOf(document.blocks, ({ text }) => text.length);
}

/** Makes records ready for the store, as visits that found them. */
export async function toVisits(
  parsers: ParserPool,
  source: number,
  records: readonly KeyedDocument[],
  language: string,
): Promise<Visit[]> {
  const documents = records.map(({ document }) => document);
  const packed = await parsers.threads.run("packDocuments", { documents, language }, sumOf(records, lengthOf));
  const noResponse = { status: null, headers: {}, bodyHash: "", optionsHash: "" };
  const noMarkup = { body: null, rendered: null, interstitial: null };
  const noLinks = { links: { urls: [], flags: [] }, linkTexts: encodeLinkTexts([]) };
  return records.map(({ url, readers }, i): Visit => {
    const version: Version = { kind: "page", document: packed[i], ...noResponse, ...noMarkup, ...noLinks };
    if (readers) version.readers = JSON.stringify(readers);
    return { entry: newEntry(source, url), outcome: { kind: "changed", version, redundant: false }, refusal: null };
  });
}

/** Reads a source's JSON Lines file into the store. Unless all of it can be read, no record is taken to be gone. */
export async function importRecords(setup: ImportSetup, onBadLine: () => void): Promise<string | null> {
  const { store, resolved, signal } = setup;
  const { source, options } = resolved;
  const storeBatch = batchWriter(setup);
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
        if (line.url) await store.access.setRecordReaders([{ url: line.url, readers: "[]" }], source.id);
        onBadLine();
        continue;
      }
      length += lengthOf(line);
      if (batch.push(line) < BATCH.records && length < BATCH.characters) continue;
      signal.throwIfAborted();
      await storeBatch(batch);
      [batch, length] = [[], 0];
    }
  } catch (thrown) {
    if (!isSystemError(thrown)) throw thrown;
    error = `cannot read ${source.seed} (${codeOf(thrown) === "ENOENT" ? "there is no such file" : messageOf(thrown)}); check the path`;
  }
  await storeBatch(batch);
  if (badLines > 0)
    error ??= `${firstProblem}; mend ${badLines === 1 ? "it" : `it and ${badLines - 1} more`}, then crawl again`;
  // Another source may hold the same URL, and would then show this one's text without its rule.
  if (error === null) await store.refresh.markUnvisitedGone(source.id, { evenIfShared: options.readers !== undefined });
  return error;
}

/** The function is to be given the records in the file's order, as the first ones fill `--max-pages`. */
function batchWriter({ store, parsers, resolved, onStored }: ImportSetup): (batch: KeyedDocument[]) => Promise<void> {
  const { source, options, crawlScope, extractOptions } = resolved;
  let inScope = 0;
  return async (batch) => {
    const refused: Visit[] = [];
    const admitted = batch.filter(({ url }) => {
      const entry = newEntry(source.id, url);
      const refusal =
        crawlScope.refusalOf(entry) ?? (inScope++ < options.maxPages ? null : pageLimit(options.maxPages));
      if (refusal) refused.push({ entry, outcome: null, refusal });
      return !refusal;
    });
    const visits = [...(await toVisits(parsers, source.id, admitted, extractOptions.language)), ...refused];
    await onStored(visits, await store.crawl.commit(visits, []));
  };
}

type RecordLine = { number: number } & (KeyedDocument | { problem: string; url?: string });

/** Streams a JSON Lines file. A line that is no record, or is longer than `maxLength`, is reported and passed over. */
async function* readJsonLines(path: string, maxLength: number): AsyncGenerator<RecordLine> {
  // A named pipe can be read only once.
  const encoding = (await stat(path)).isFile() ? await encodingOfFile(path, "utf-8") : "utf-8";
  const text: AsyncIterable<string> = pipeline(
    createReadStream(path),
    new DecodeStream({ transportLayerEncodingLabel: encoding }),
    () => {},
  );
  let number = 0;
  let line = "";
  const finish = (): RecordLine[] => {
    const [done, whole] = [++number, line];
    line = "";
    if (whole.length > maxLength)
      return [{ number: done, problem: `it is longer than ${maxLength} characters; --max-bytes allows more` }];
    return whole.trim() === "" ? [] : [parseLine(whole.trim(), done)];
  };
  let endedInReturn = false;
  for await (const chunk of text) {
    const pieces = chunk.slice(endedInReturn && chunk.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    endedInReturn = chunk.endsWith("\r");
    for (const [i, piece] of pieces.entries()) {
      if (i > 0) yield* finish();
      if (line.length <= maxLength) line += piece;
    }
  }
  yield* finish();
}

function parseLine(line: string, number: number): RecordLine {
  try {
    return { number, ...readRecord(JSON.parse(line)) };
  } catch (error) {
    if (error instanceof UnreadableReaders) return { number, problem: error.message, url: error.url };
    if (!(error instanceof SyntaxError)) return { number, problem: messageOf(error) };
    return { number, problem: "it is not valid JSON, with one whole object on the line" };
  }
}
