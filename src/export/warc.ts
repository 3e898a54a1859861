import { createReadStream } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { STATUS_CODES } from "node:http";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { WARC_1_1, WARCParser, WARCRecord, WARCSerializer } from "warcio";
import { ItsyError } from "../base/errors.ts";
import { packageVersion } from "../base/package.ts";
import { DEFAULTS } from "../config/defaults.ts";
import type { CaptureReader } from "../reader/captures.ts";
import type { Reader } from "../reader/reader.ts";
import type { Capture } from "../storage/captures.ts";
import { containersOf } from "../url/members.ts";
import { isWebUrl } from "../url/normalize.ts";
import { type FileExport, writeWhole } from "./whole-file.ts";

interface WarcSummary {
  records: number;
  /** Searchable pages of which no body is kept: records, and files that have gone or are too large. */
  leftOut: number;
}

const MAX_INFO_BYTES = 4096;
/** Bodies are stored unpacked and whole, so these no longer describe them. */
const FRAMING = ["content-encoding", "transfer-encoding", "content-length"];
/** The digest that other archives and their indexes use. */
const DIGEST = { algo: "sha-1", prefix: "sha1:", base32: true };

/** Writes every stored response, and each folder's files, as WARC 1.1. A name in `.gz` has each record packed by itself. */
export async function exportWarc(reader: Reader, target: FileExport): Promise<WarcSummary> {
  const { path, signal } = target;
  const captures = await reader.captures();
  const summary = { records: 0, leftOut: 0 };
  const pack = async (record: WARCRecord): Promise<Uint8Array> => {
    const bytes = await WARCSerializer.serialize(record, { digest: DIGEST });
    return /\.gz$/i.test(path) ? gzipSync(bytes) : bytes;
  };
  async function* bytes(): AsyncGenerator<Uint8Array> {
    const version = packageVersion();
    const info = { software: `itsy/${version}`, format: "WARC File Format 1.1" };
    const filename = basename(path).replace(/\p{Cc}/gu, "_");
    yield pack(WARCRecord.createWARCInfo({ filename, warcVersion: WARC_1_1 }, info));
    for await (const record of recordsOf(reader, captures)) {
      signal.throwIfAborted();
      summary[record ? "records" : "leftOut"]++;
      if (record) yield pack(record);
    }
    if (summary.records === 0)
      throw new ItsyError("input", 'there is no response or file to archive; "itsy export pages" writes records');
  }
  await writeWhole(target, isOwnArchive, captures, (partial) => writeFile(partial, bytes()));
  return summary;
}

/** Whether its first record says that itsy wrote it. */
async function isOwnArchive(path: string): Promise<boolean> {
  const start = await buffer(createReadStream(path, { end: MAX_INFO_BYTES }));
  try {
    const record = await WARCParser.parse([start]);
    return record?.warcType === "warcinfo" && /^software: itsy\//m.test(await record.contentText());
  } catch {
    return false;
  }
}

/** Null stands for a page that is left out. */
async function* recordsOf(reader: Reader, captures: CaptureReader): AsyncGenerator<WARCRecord | null> {
  const written = new Set<string>();
  for await (const capture of captures.all()) {
    const stored = await captures.body(capture.url);
    if (!stored) continue;
    written.add(capture.url);
    yield isWebUrl(capture.url)
      ? response(capture, stored.body)
      : resource(capture.url, capture.fetchedAt, String(capture.headers["content-type"]), stored.body);
  }
  for (const { from, to, status, checkedAt } of captures.redirects.values()) {
    if (status !== null && status >= 300)
      yield response({ url: from, status, headers: { location: to }, fetchedAt: checkedAt }, new Uint8Array());
  }
  for await (const url of reader.urls()) {
    // A member is in its container's record. That comes first, as its URL is the start of the member's.
    if (written.has(url) || containersOf(url).some((container) => written.has(container))) continue;
    const record = await fileRecord(reader, url);
    if (record) written.add(url);
    yield record;
  }
}

async function fileRecord(reader: Reader, url: string): Promise<WARCRecord | null> {
  const file = await reader.file(url);
  if (!file || (await stat(file.path)).size > DEFAULTS.maxBytes) return null;
  const body = await readFile(file.path).catch(() => null);
  return body && resource(url, Date.now(), file.mediaType, body);
}

function resource(url: string, at: number, type: string, body: Uint8Array): WARCRecord {
  const date = new Date(at).toISOString();
  const warcHeaders = { "Content-Type": type };
  return WARCRecord.create({ type: "resource", url, date, warcHeaders, warcVersion: WARC_1_1 }, [body]);
}

function response({ url, status, headers, fetchedAt }: Omit<Capture, "id" | "kind">, body: Uint8Array): WARCRecord {
  // A header is stored with one character for each byte, and the library writes UTF-8.
  const kept = Object.entries(headers)
    .filter(([name, value]) => value !== undefined && !FRAMING.includes(name))
    .map(([name, value]): [string, string] => [name, Buffer.from([value].flat().join(", "), "latin1").toString()]);
  return WARCRecord.create(
    {
      type: "response",
      url,
      date: new Date(fetchedAt).toISOString(),
      statusline: `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}`,
      httpHeaders: [...kept, ["content-length", String(body.length)]],
      warcVersion: WARC_1_1,
    },
    [body],
  );
}
