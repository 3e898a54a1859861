// One streamed chat completion, and each way in which it can fail.
import { APIConnectionError, APIError, OpenAI } from "openai";
import { codeOf } from "../base/errors.ts";
import { grouped } from "../base/numbers.ts";
import { MAX_ANSWER_MS, type Model } from "./options.ts";
import type { Message } from "./prompt.ts";

const MAX_ANSWER_LENGTH = 8000;
/** Room for a model that reasons at length, at some 250 bytes for each token. */
const MAX_RESPONSE_BYTES = 8 * 1024 * 1024;
const [THINK, END_THINK] = ["<think>", "</think>"];
const CUT_OFF = "the model's answer was cut off";
const NO_STREAM = "the model's server sent something other than a stream of chat completions; check --llm-url";

/** Its message is for anyone who asks. It has none of the server's own words, as servers repeat keys in their errors. */
export class ModelFailure extends Error {}

/** Yields the model's text. Throws a `ModelFailure`, or the signal's reason. */
export async function* complete(model: Model, messages: Message[], signal?: AbortSignal): AsyncGenerator<string> {
  const stop = new AbortController();
  const stopped = AbortSignal.any(signal ? [signal, stop.signal] : [stop.signal]);
  const fail = (message: string): void => stop.abort(new ModelFailure(message));
  const silence = setTimeout(fail, model.timeoutMs, `the model sent nothing for ${model.timeoutMs / 1000} s`);
  const deadline = setTimeout(fail, MAX_ANSWER_MS, `the model had not finished after ${MAX_ANSWER_MS / 1000} s`);
  const reply = new Reply();
  let hasBegun = false;
  let hasEnded = false;
  try {
    const client = clientOf(model, fail, () => (hasEnded = true));
    const chunks = await client.chat.completions.create(
      { model: model.name, messages, stream: true },
      { signal: stopped },
    );
    for await (const { choices } of chunks) {
      hasBegun = true;
      const { delta, finish_reason: reason } = choices?.[0] ?? {};
      // Reasoning comes under names that differ by server, and shows that the model is at work.
      if (Object.entries(delta ?? {}).some(([name, value]) => name !== "role" && value)) silence.refresh();
      if (typeof delta?.content === "string") yield reply.add(delta.content);
      if (reason === "length") throw new ModelFailure("the model was cut off at its limit of tokens");
      if (reason === "content_filter") throw new ModelFailure("the model was cut off by its content filter");
      if (reason) return;
    }
    // The library ends a stream that was aborted or cut short as if all were well.
    stopped.throwIfAborted();
    if (!hasEnded) throw new ModelFailure(hasBegun ? CUT_OFF : NO_STREAM);
  } catch (error) {
    stopped.throwIfAborted();
    throw error instanceof ModelFailure ? error : new ModelFailure(causeOf(error));
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
    stop.abort();
  }
}

/** A model's text, less the `<think>` block that some put first. */
class Reply {
  #opening: string | null = "";
  #length = 0;

  add(piece: string): string {
    const text = this.#opening === null ? piece : this.#afterOpening((this.#opening + piece).trimStart());
    this.#length += text.length;
    if (this.#length > MAX_ANSWER_LENGTH)
      throw new ModelFailure(`the model's answer ran past the limit of ${grouped(MAX_ANSWER_LENGTH)} characters`);
    return text;
  }

  #afterOpening(text: string): string {
    const isThinking = text.startsWith(THINK);
    const end = text.indexOf(END_THINK);
    if (isThinking && end < 0) this.#opening = THINK + text.slice(THINK.length).slice(-END_THINK.length);
    else this.#opening = THINK.startsWith(text) ? text : null;
    return this.#opening !== null ? "" : isThinking ? text.slice(end + END_THINK.length) : text;
  }
}

function clientOf({ url, key }: Model, fail: (message: string) => void, onDone: () => void): OpenAI {
  return new OpenAI({
    baseURL: url.origin + url.pathname.replace(/\/chat\/completions\/?$/, ""),
    defaultQuery: Object.fromEntries(url.searchParams),
    apiKey: "unused",
    maxRetries: 0,
    timeout: 2 * MAX_ANSWER_MS,
    logLevel: "off",
    // The library's own headers carry OPENAI_* variables of the environment, which were not meant for this server.
    async fetch(target, init) {
      const headers = { "content-type": "application/json", ...(key !== null && { authorization: `Bearer ${key}` }) };
      const response = await fetch(target, { ...init, headers, redirect: "manual" });
      return new Response(response.body?.pipeThrough(watch(fail, onDone)), response);
    },
  });
}

/** Bounds a response, and tells of its `[DONE]` line, which the library keeps to itself. */
function watch(fail: (message: string) => void, onDone: () => void): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  let tail = "";
  return new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > MAX_RESPONSE_BYTES) return fail("the model's server sent more than any answer needs");
      controller.enqueue(chunk);
      tail = (tail + Buffer.from(chunk.subarray(-32)).toString("latin1")).slice(-32);
      if (!/^data: ?\[DONE\]/m.test(tail)) return;
      onDone();
      controller.terminate();
    },
  });
}

function causeOf(error: unknown): string {
  if (error instanceof APIConnectionError) {
    const code = codeOf((error.cause as Error | undefined)?.cause);
    return `the model's server cannot be reached${code && ` (${code})`}`;
  }
  if (error instanceof SyntaxError) return NO_STREAM;
  if (!(error instanceof APIError)) return CUT_OFF;
  const { status, headers } = error;
  if (status === undefined) return "the model's server broke off with an error";
  const wait = Number(headers?.get("retry-after"));
  const causes: Record<number, string> = {
    400: "the model's server refused the request (HTTP 400); check --llm-model, or lower --llm-budget",
    401: "the model's server refused the key (HTTP 401); check ITSY_LLM_KEY",
    403: "the model's server refused the key (HTTP 403); check ITSY_LLM_KEY",
    404: "the model was not found (HTTP 404); check --llm-model, and --llm-url, which mostly ends in /v1",
    429: `the model's rate limit is reached (HTTP 429); try again ${wait > 0 ? `in ${Math.ceil(wait)} s` : "later"}`,
  };
  return causes[status] ?? `the model's server ${status < 400 ? "redirects elsewhere" : "failed"} (HTTP ${status})`;
}
