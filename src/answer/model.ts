// One streamed chat completion.

import { createParser, type EventSourceMessage } from "eventsource-parser";
import { codeOf } from "../base/errors.ts";
import { MAX_ANSWER_MS } from "../config/defaults.ts";
import type { Model } from "./options.ts";
import type { Message } from "./prompt.ts";
import { ReasoningFilter, type ReplyListener } from "./reasoning-filter.ts";

/** Room for a model that reasons at length, at some 250 bytes for each token. */
const MAX_RESPONSE_BYTES = 8 * 1024 * 1024;
const CUT_OFF = "the model's answer was cut off";
const NO_STREAM = "the model's server sent something other than a stream of chat completions; check --llm-url";

/** The models that have been seen to reason with no opening `<think>`. Their later replies are held back until it ends. */
const bareReasoners = new Set<string>();

interface Choice {
  delta?: Record<string, unknown> | null;
  finish_reason?: string | null;
}

/** Tells `listener` the model's answer as it comes. Throws a `ModelFailure`, or the signal's reason. */
export async function complete(
  model: Model,
  messages: Message[],
  listener: ReplyListener,
  signal?: AbortSignal,
): Promise<void> {
  const stop = new AbortController();
  const stopped = AbortSignal.any(signal ? [signal, stop.signal] : [stop.signal]);
  const fail = (message: string): void => stop.abort(new ModelFailure(message));
  const silence = setTimeout(fail, model.timeoutMs, `the model sent nothing for ${model.timeoutMs / 1000} s`);
  const deadline = setTimeout(fail, MAX_ANSWER_MS, `the model had not finished after ${MAX_ANSWER_MS / 1000} s`);
  const identity = `${model.url} ${model.name}`;
  const reply = new ReasoningFilter(listener, bareReasoners.has(identity), (error) => stop.abort(error));
  try {
    for await (const { delta, finish_reason: reason } of choicesOf(await post(model, messages, stopped))) {
      // Reasoning comes under names that differ by server, and shows that the model is at work.
      if (Object.entries(delta ?? {}).some(([name, value]) => name !== "role" && value)) silence.refresh();
      if (typeof delta?.content === "string") reply.add(delta.content);
      if (!reason) continue;
      checkFinish(reason);
      break;
    }
    reply.finish();
    stopped.throwIfAborted();
  } catch (error) {
    stopped.throwIfAborted();
    throw error;
  } finally {
    if (reply.hadBareReasoning) bareReasoners.add(identity);
    reply.endOpening();
    clearTimeout(silence);
    clearTimeout(deadline);
    stop.abort();
  }
}

async function post({ url, name, key }: Model, messages: Message[], signal: AbortSignal): Promise<Response> {
  const target = new URL(url);
  target.pathname = `${url.pathname.replace(/(?:\/chat\/completions)?\/?$/, "")}/chat/completions`;
  const response = await fetch(target, {
    method: "POST",
    headers: { "content-type": "application/json", ...(key !== null && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ model: name, messages, stream: true }),
    // A redirect would take the question and the passages to a server that nobody named.
    redirect: "manual",
    signal,
  }).catch((error) => {
    const code = codeOf(error.cause);
    throw new ModelFailure(`the model's server cannot be reached${code && ` (${code})`}`);
  });
  if (response.ok) return response;
  let body = "";
  try {
    for await (const text of textOf(response)) body += text;
  } catch {
    // The status says enough.
  }
  throw refusalOf(response, body);
}

/** The first choice of each chunk, up to `[DONE]`. It throws if the stream ends before that. */
async function* choicesOf(response: Response): AsyncGenerator<Choice> {
  let hasBegun = false;
  for await (const { event, data, isUnterminated } of eventsOf(response)) {
    if (data.startsWith("[DONE]")) return;
    if (event === "error") throw streamFailureOf(data);
    if (data.trim() === "") continue;
    let chunk: { object?: string; error?: unknown; choices?: Choice[] } | null;
    try {
      chunk = JSON.parse(data);
    } catch {
      throw new ModelFailure(isUnterminated ? CUT_OFF : NO_STREAM);
    }
    if (chunk?.error || chunk?.object === "error") throw streamFailureOf(data);
    hasBegun = true;
    yield chunk?.choices?.[0] ?? {};
  }
  throw new ModelFailure(hasBegun ? CUT_OFF : NO_STREAM);
}

async function* eventsOf(response: Response): AsyncGenerator<EventSourceMessage & { isUnterminated?: boolean }> {
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  for await (const text of textOf(response)) {
    parser.feed(text);
    yield* events.splice(0);
  }
  // Some servers leave out the blank line after their last event.
  parser.feed("\n\n");
  yield* events.map((event) => ({ ...event, isUnterminated: true }));
}

async function* textOf({ body }: Response): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let bytes = 0;
  try {
    for await (const chunk of body ?? []) {
      bytes += chunk.length;
      if (bytes > MAX_RESPONSE_BYTES) throw new ModelFailure("the model's server sent more than any answer needs");
      yield decoder.decode(chunk, { stream: true });
    }
  } catch (error) {
    throw error instanceof ModelFailure ? error : new ModelFailure(CUT_OFF);
  }
}

/** Its message is for anyone who asks. It has none of the server's own words, as servers repeat keys in their errors. */
export class ModelFailure extends Error {}

const NO_QUOTA = "the model's account has no quota or credit left; check its plan and billing";

/** OpenAI names this cause in an error's `code` and `type`, and gives it the status of a rate limit. */
const isOutOfQuota = (body: string): boolean => /"(?:code|type)"\s*:\s*"insufficient_quota"/.test(body);

function refusalOf({ status, headers }: Response, body: string): ModelFailure {
  if (status === 402 || isOutOfQuota(body)) return new ModelFailure(`${NO_QUOTA} (HTTP ${status})`);
  const wait = Number(headers.get("retry-after"));
  const causes: Record<number, string> = {
    400: "the model's server refused the request (HTTP 400); check --llm-model, or lower --llm-budget",
    401: "the model's server refused the key (HTTP 401); check ITSY_LLM_KEY",
    403: "the model's server refused the key (HTTP 403); check ITSY_LLM_KEY",
    404: "the model was not found (HTTP 404); check --llm-model, and --llm-url, which mostly ends in /v1",
    429: `the model's rate limit is reached (HTTP 429); try again ${wait > 0 ? `in ${Math.ceil(wait)} s` : "later"}`,
  };
  return new ModelFailure(
    causes[status] ?? `the model's server ${status < 400 ? "redirects elsewhere" : "failed"} (HTTP ${status})`,
  );
}

/** For an event in the stream that reports an error. */
function streamFailureOf(data: string): ModelFailure {
  return new ModelFailure(isOutOfQuota(data) ? NO_QUOTA : "the model's server broke off with an error");
}

/** Throws unless a `finish_reason` says that the model came to its own end. Servers have several names for that. */
function checkFinish(reason: string): void {
  if (/^(?:stop|stop_sequence|eos|eos_token|end_turn)$/i.test(reason)) return;
  if (reason === "length") throw new ModelFailure("the model was cut off at its limit of tokens");
  if (reason === "content_filter") throw new ModelFailure("the model was cut off by its content filter");
  throw new ModelFailure("the model was cut off by its server before it had finished");
}
