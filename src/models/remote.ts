// A server that offers OpenAI's embeddings API.

import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../base/errors.ts";
import { embedKey, hashKey } from "../config/embed-key.ts";
import { conventionsOf } from "./conventions.ts";
import { EmbeddingInputRefused, type Encoder, ModelUnavailable, normalised } from "./types.ts";

const CONCURRENCY = 4;
/** A searcher waits, and has words to fall back on. A server may have to load its model for the first batch. */
const TIMEOUT_MS = { search: 10_000, indexing: 300_000 };
const RETRY_PAUSES_MS = [500, 2000];
const MAX_RETRY_AFTER_MS = 60_000;
const RATE_LIMIT_TRIES = 10;
const MAX_DIMENSIONS = 16_000;

export function openRemoteEncoder(
  url: string,
  keyHash: string | undefined,
  name: string,
  isIndexing: boolean,
): Encoder {
  const { prefixes, maxTokens, languages } = conventionsOf(name);
  const target = new URL(url);
  target.pathname = `${target.pathname.replace(/(?:\/embeddings)?\/?$/, "")}/embeddings`;
  const held = embedKey();
  const key = held && hashKey(held, url) === keyHash ? held : undefined;
  return {
    // A server may move to another address, and still have the same model.
    traits: { name, identity: `served ${name}`, maxTokens, languages },
    concurrency: CONCURRENCY,
    async embed(texts, role, signal) {
      const body = JSON.stringify({ model: name, input: texts.map((text) => prefixes[role] + text) });
      return vectorsIn(await post(target, key, body, isIndexing, signal), texts.length, target);
    },
    close() {},
  };
}

/** No message has the server's own words, as servers repeat keys in their errors. */
async function post(
  target: URL,
  key: string | undefined,
  body: string,
  isIndexing: boolean,
  signal?: AbortSignal,
): Promise<string> {
  if (key && !/^[ -~]+$/.test(key)) throw failure(target, "needs a key of one line of ASCII; check ITSY_EMBED_KEY");
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const timeoutMs = isIndexing ? TIMEOUT_MS.indexing : TIMEOUT_MS.search;
  for (let tries = 0; ; tries++) {
    const timeout = AbortSignal.timeout(timeoutMs);
    let pauseMs: number | undefined = RETRY_PAUSES_MS[tries];
    let problem: string;
    let isInputRefused = false;
    try {
      // A redirect would take the text to a server that nobody named.
      const response = await fetch(target, {
        method: "POST",
        headers,
        body,
        redirect: "manual",
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      const text = await response.text();
      if (response.ok) return text;
      problem = refusalOf(response.status, key !== embedKey());
      isInputRefused = [400, 413, 422].includes(response.status);
      if (response.status < 500) pauseMs = undefined;
      if (response.status === 429 && tries < RATE_LIMIT_TRIES && !text.includes("insufficient_quota"))
        pauseMs = Math.min(MAX_RETRY_AFTER_MS, 1000 * (Number(response.headers.get("retry-after")) || 2 ** tries));
    } catch (error) {
      signal?.throwIfAborted();
      if (timeout.aborted) throw failure(target, `sent no answer in ${timeoutMs / 1000} s`);
      problem = `cannot be reached (${codeOf((error as Error).cause) || "no connection"}); check that it is running`;
    }
    if (pauseMs === undefined || !isIndexing)
      throw failure(target, problem, isInputRefused ? EmbeddingInputRefused : ModelUnavailable);
    await sleep(pauseMs, undefined, { signal });
  }
}

function refusalOf(status: number, isKeyWithheld: boolean): string {
  if (status === 401 || status === 403)
    return isKeyWithheld
      ? `wants a key (HTTP ${status}), and ITSY_EMBED_KEY has not been used with it; if you trust it, run "itsy reindex --missed --embed-url" with its URL`
      : `refused the key (HTTP ${status}); check ITSY_EMBED_KEY`;
  if (status === 402 || status === 429) return `is at its limit of requests or of credit (HTTP ${status})`;
  if (status >= 500) return `failed (HTTP ${status})`;
  return `refused the request (HTTP ${status}); check --embed-model, and --embed-url, which mostly ends in /v1`;
}

function vectorsIn(text: string, count: number, target: URL): Float32Array[] {
  try {
    const { data }: { data: { index?: number; embedding: number[] }[] } = JSON.parse(text);
    const sorted = data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0));
    const isVector = ({ embedding }: (typeof data)[number]): boolean =>
      embedding.length > 0 && embedding.length <= MAX_DIMENSIONS && embedding.every(Number.isFinite);
    const isBlank = count > 1 && sorted.every(({ embedding }) => !embedding.some(Boolean));
    if (sorted.length === count && sorted.every(isVector) && !isBlank)
      return sorted.map(({ embedding }) => normalised(Float32Array.from(embedding)));
  } catch {
    // It is reported below.
  }
  throw failure(target, "sent something other than one vector for each text; check --embed-url");
}

function failure({ origin }: URL, problem: string, Failure = ModelUnavailable): ModelUnavailable {
  return new Failure(`the embeddings server ${origin} ${problem}`);
}
