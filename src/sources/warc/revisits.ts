// A revisit record has no body. It points to the capture that has it, by record ID, by URL and date, or by digest.
import { createHash } from "node:crypto";
import { entryOf } from "../../base/collections.ts";
import type { Headers } from "../../extract/headers.ts";
import type { Capture, Revisit } from "./capture.ts";

const BASE_32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** The revisits whose originals are still to be found. */
export class PendingRevisits {
  readonly #all = new Set<Revisit>();
  readonly #byKey = new Map<string, Revisit[]>();

  get size(): number {
    return this.#all.size;
  }

  add(revisit: Revisit): void {
    const { url, at, id, digest } = revisit.original;
    this.#all.add(revisit);
    const keys = isVague(revisit) ? [url] : [id, digest, at === null ? null : `${at} ${url}`];
    for (const key of keys) if (key !== null) entryOf(this.#byKey, key, () => []).push(revisit);
  }

  /** Those that point to this capture. One that names only a URL points to each earlier capture of it. */
  of({ url, at, id, digest, original, status }: Capture): Revisit[] {
    if (original !== null || status < 200 || status > 299) return [];
    const keys = [url, id, digest, `${at} ${url}`, `${wholeSeconds(at ?? 0)} ${url}`];
    return [...new Set(keys.flatMap((key) => this.#byKey.get(key ?? "") ?? []))].filter((revisit) =>
      isVague(revisit) ? (at ?? 0) <= (revisit.at ?? Infinity) : this.#all.has(revisit),
    );
  }

  settle(revisit: Revisit): void {
    this.#all.delete(revisit);
  }

  unsettled(): Revisit[] {
    return [...this.#all];
  }
}

/** Whether a stored body, captured at `fetchedAt`, is the one that `revisit` points to, and not another of that URL. */
export function pointsTo(revisit: Revisit, fetchedAt: number, body: Buffer): boolean {
  const { at, digest } = revisit.original;
  if (isVague(revisit)) return fetchedAt <= (revisit.at ?? Infinity);
  return at === fetchedAt || at === wholeSeconds(fetchedAt) || (digest !== null && hasDigest(body, digest));
}

/** What the revisit's URL gave, had its record held the original's payload. */
export function withOriginal(revisit: Revisit, original: Pick<Capture, "status" | "headers" | "truncation">): Capture {
  const { "content-encoding": coding, "transfer-encoding": transfer } = original.headers;
  // A 304 has only the headers that are new. Any other answer has all of its own.
  const inherited = revisit.status === 304 || !revisit.headers["content-type"] ? original.headers : {};
  const headers: Headers = {
    ...inherited,
    ...revisit.headers,
    "content-encoding": coding,
    "transfer-encoding": transfer,
  };
  return { ...revisit, status: original.status, headers, truncation: original.truncation, original: null };
}

function isVague({ original: { at, id, digest } }: Revisit): boolean {
  return at === null && id === null && digest === null;
}

function wholeSeconds(ms: number): number {
  return ms - (ms % 1000);
}

/** `labelled` is an algorithm, a colon, and the digest in base 32 or in hexadecimal. */
function hasDigest(body: Buffer, labelled: string): boolean {
  const [, algorithm, value] = /^(MD5|SHA-?(?:1|256|512)):([A-Z\d]+)=*$/.exec(labelled) ?? [];
  if (!algorithm) return false;
  const digest = createHash(algorithm.replace("-", "")).update(body).digest();
  const bits = Array.from(digest, (byte) => byte.toString(2).padStart(8, "0")).join("");
  const base32 = bits.replace(/.{1,5}/g, (group) => BASE_32[Number.parseInt(group.padEnd(5, "0"), 2)]);
  return value === base32 || value === digest.toString("hex").toUpperCase();
}
