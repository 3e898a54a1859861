import { createReadStream } from "node:fs";
import { createGunzip } from "node:zlib";
import { AsyncIterReader } from "warcio";
import { entryOf } from "../../base/collections.ts";
import { codeOf } from "../../base/errors.ts";
import type { HttpHeaders } from "../../document/headers.ts";

const MAX_HEAD_BYTES = 256 * 1024;
/** What one read can unpack to is about a thousand times this. */
const READ_BYTES = 32 * 1024;

/** Past this point the archive cannot be read. */
export class CorruptWarcError extends Error {}

export interface WarcRecord {
  fields: HttpHeaders;
  /** Of the HTTP response in it, if it has one. */
  http: { status: number; headers: HttpHeaders } | null;
  /** As it was sent. Null if it was not wanted. */
  payload: Buffer | null;
}

/**
 * Streams the whole records of a WARC file, packed or not. `wants` sees a record before its payload is read.
 * The framing is done here, as warcio's own parser never returns from a record that is cut short.
 */
export async function* readWarc(
  path: string,
  wants: (record: WarcRecord, payloadBytes: number) => boolean,
): AsyncGenerator<WarcRecord> {
  const chunks = unpacked(path);
  const reader = new AsyncIterReader(chunks, null);
  try {
    for (let first = await nextLine(reader); first !== null; first = await nextLine(reader)) {
      if (first === "") continue;
      if (!/^WARC\/\d+\.\d+$/.test(first)) throw new CorruptWarcError("no WARC record starts there");
      yield await readRecord(reader, wants);
    }
  } finally {
    await chunks.return(undefined);
  }
}

async function readRecord(reader: AsyncIterReader, wants: Parameters<typeof readWarc>[1]): Promise<WarcRecord> {
  const { headers: fields, isWhole } = await readHeaders(reader, headEnd(reader));
  if (!isWhole) throw new CorruptWarcError("its header does not end");
  if (!/^\d+$/.test(String(fields["content-length"]))) throw new CorruptWarcError("it states no length");
  const end = reader.getReadOffset() + Number(fields["content-length"]);
  const left = (): number => end - reader.getReadOffset();
  const record: WarcRecord = { fields, http: null, payload: null };
  if (/^application\/http/i.test(String(fields["content-type"])) && left() > 0) {
    const limit = Math.min(end, headEnd(reader));
    // Interim responses, such as 103 Early Hints, stand before the real one.
    do {
      const status = /^HTTP\/[\d.]+ +(\d{3})/i.exec((await nextLine(reader, limit)) ?? "")?.[1];
      const { headers } = await readHeaders(reader, limit);
      if (!status) break;
      record.http = { status: Number(status), headers };
    } while (record.http.status < 200);
  }
  if (wants(record, left())) record.payload = Buffer.from(await reader.readSize(left()));
  else await reader.skipSize(left());
  if (left() > 0) throw new CorruptWarcError("the file ends in the middle of it");
  return record;
}

/** The offset by which a head that starts here must have ended. */
function headEnd(reader: AsyncIterReader): number {
  return reader.getReadOffset() + MAX_HEAD_BYTES;
}

async function readHeaders(reader: AsyncIterReader, end: number): Promise<{ headers: HttpHeaders; isWhole: boolean }> {
  const pairs: [name: string, value: string][] = [];
  let line = await nextLine(reader, end);
  for (; line; line = await nextLine(reader, end)) {
    const [colon, last] = [line.indexOf(":"), pairs.at(-1)];
    if (/^[ \t]/.test(line) && last) last[1] += ` ${line.trim()}`;
    else if (colon > 0) pairs.push([line.slice(0, colon).trim().toLowerCase(), line.slice(colon + 1).trim()]);
  }
  const lists = new Map<string, string[]>();
  for (const [name, value] of pairs) entryOf(lists, name, () => []).push(value);
  const entries = Array.from(lists, ([name, values]) => [name, values.length === 1 ? values[0] : values]);
  return { headers: Object.fromEntries(entries), isWhole: line !== null };
}

/** With one character for each byte, and without its line break. Nothing past the offset `end` is read. */
async function nextLine(reader: AsyncIterReader, end = headEnd(reader)): Promise<string | null> {
  const maxBytes = end - reader.getReadOffset();
  const line = maxBytes > 0 ? await reader.readlineRaw(maxBytes) : null;
  return line && Buffer.from(line).toString("latin1").trimEnd();
}

/** A piped stream that fails drops what it has unpacked and not yet handed on, which may be whole records. */
async function* unpacked(path: string): AsyncGenerator<Buffer> {
  const gunzip = createGunzip();
  const ready: Buffer[] = [];
  let failure: unknown;
  const closed = new Promise((resolve) => gunzip.on("close", resolve));
  gunzip.on("data", (chunk) => ready.push(chunk)).on("error", (error) => (failure = error));
  let isPacked: boolean | undefined;
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: READ_BYTES })) {
      isPacked ??= chunk[0] === 0x1f && chunk[1] === 0x8b;
      if (!isPacked) ready.push(chunk);
      // A write that fails never calls back.
      else await new Promise<void>((resolve) => written(gunzip, chunk, resolve));
      yield* ready.splice(0);
      if (gunzip.destroyed) break;
    }
    if (!isPacked) return;
    gunzip.end();
    await closed;
    yield* ready.splice(0);
    if (codeOf(failure) === "Z_BUF_ERROR") throw new CorruptWarcError("the file ends too soon");
    if (failure) throw new CorruptWarcError("its compressed data is damaged");
  } finally {
    gunzip.destroy();
  }
}

function written(stream: NodeJS.WritableStream, chunk: Buffer, onEnd: () => void): void {
  stream.once("close", onEnd).write(chunk, () => {
    stream.off("close", onEnd);
    onEnd();
  });
}
