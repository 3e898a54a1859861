// One streamed chat completion.

import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { RequestInit, Response } from "undici";
import { unlessAborted } from "../base/async.ts";
import { codeOf } from "../base/errors.ts";
import { grouped } from "../base/format.ts";
import { wasTruncated } from "./context-window.ts";
import type { Model } from "./options.ts";
import { type Message, textOfPrompt } from "./prompt.ts";
import { ReasoningFilter, type ReplyListener } from "./reasoning-filter.ts";

/** Room for a model that reasons at length, at some 250 bytes for each token. */
const MAX_RESPONSE_BYTES = 8 * 1024 * 1024;
/** How long a remote model may go on after its first token. */
const MAX_ANSWER_MS = 300_000;
/** `usage` follows the last token at once, but a server may also leave the stream open and send nothing more. */
const USAGE_WAIT_MS = 2000;
const CUT_OFF = "the model's answer was cut off";
const NO_STREAM = "the model's server sent something other than a stream of chat completions; check --llm-url";

/** The models that have been seen to reason with no opening `<think>`. Their later replies are held back until it ends. */
const bareReasoners = new Set<string>();

interface Chunk {
  object?: string;
  error?: unknown;
  choices?: { delta?: Record<string, unknown> | null; finish_reason?: string | null }[];
  usage?: { prompt_tokens?: number } | null;
}

/** Tells `listener` the model's answer as it comes. Throws a `LanguageModelFailure`, or the signal's reason. */
export async function complete(
  model: Model,
  messages: Message[],
  listener: ReplyListener,
  signal?: AbortSignal,
): Promise<void> {
  // It is loaded here, since a quote does not need it.
  const { Agent, fetch } = await import("undici");
  // The default agent gives up on a server that is silent for five minutes.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const stop = new AbortController();
  const stopped = AbortSignal.any(signal ? [signal, stop.signal] : [stop.signal]);
  const send: Send = (url, request) => fetch(url, { ...request, dispatcher, signal: stopped });
  const failAfter = (ms: number, what: string): NodeJS.Timeout =>
    setTimeout(() => stop.abort(new LanguageModelFailure(`the model ${what} ${ms / 1000} s`)), ms);
  const silence = model.timeoutMs === null ? undefined : failAfter(model.timeoutMs, "sent nothing for");
  let deadline: NodeJS.Timeout | undefined;
  const identity = `${model.url} ${model.name}`;
  const reply = new ReasoningFilter(listener, bareReasoners.has(identity), (error) => stop.abort(error));
  try {
    const chunks = chunksOf(await post(send, model, messages));
    let promptTokens: number | undefined;
    // A `for await` here would wait at `break` for a read of `usage` that has stalled.
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
      const { delta, finish_reason: reason } = next.value.choices?.[0] ?? {};
      promptTokens = next.value.usage?.prompt_tokens ?? promptTokens;
      // Reasoning comes under names that differ by server, and shows that the model is at work.
      if (Object.entries(delta ?? {}).some(([name, value]) => name !== "role" && value)) {
        silence?.refresh();
        if (!model.isLocal) deadline ??= failAfter(MAX_ANSWER_MS, "had not finished after");
      }
      if (typeof delta?.content === "string") reply.add(delta.content);
      if (!reason) continue;
      checkFinish(reason);
      clearTimeout(silence);
      promptTokens ||= await promptTokensIn(chunks);
      break;
    }
    checkPromptTokens(messages, promptTokens);
    reply.finish();
    stopped.throwIfAborted();
  } catch (error) {
    stopped.throwIfAborted();
    throw error;
  } finally {
    if (reply.hadBareReasoning) bareReasoners.add(identity);
    reply.close();
    clearTimeout(silence);
    clearTimeout(deadline);
    stop.abort();
    await dispatcher.destroy();
  }
}

type Send = (url: URL, request: RequestInit) => Promise<Response>;

async function post(send: Send, { url, name, key }: Model, messages: Message[]): Promise<Response> {
  const target = new URL(url);
  target.pathname = `${url.pathname.replace(/(?:\/chat\/completions)?\/?$/, "")}/chat/completions`;
  const postWith = (fields: object): Promise<Response> =>
    send(target, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key !== null && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model: name, messages, stream: true, ...fields }),
      // A redirect would take the question and the passages to a server that nobody named.
      redirect: "manual",
    }).catch((error) => {
      const code = codeOf(error.cause);
      throw new LanguageModelFailure(`the model's server cannot be reached${code && ` (${code})`}`);
    });
  let response = await postWith({ stream_options: { include_usage: true } });
  // Some servers refuse any field that they do not know.
  if (response.status === 400 || response.status === 422) response = await postWith({});
  if (response.ok) return response;
  let body = "";
  try {
    for await (const text of textOf(response)) body += text;
  } catch {
    // The status says enough.
  }
  throw refusalOf(response, body);
}

/** Reads on after the last token. The answer is whole by then, so a stream that breaks or stalls is no failure. */
function promptTokensIn(chunks: AsyncGenerator<Chunk>): Promise<number | undefined> {
  const read = async (): Promise<number | undefined> => {
    for await (const { usage } of chunks) if (usage) return usage.prompt_tokens;
    return undefined;
  };
  return unlessAborted(read(), AbortSignal.timeout(USAGE_WAIT_MS)).catch(() => undefined);
}

function checkPromptTokens(messages: Message[], tokens: number | undefined): void {
  if (typeof tokens !== "number" || !wasTruncated(textOfPrompt(messages), tokens)) return;
  throw new LanguageModelFailure(
    `the model's server cut the prompt to ${grouped(tokens)} tokens; lower --llm-budget, or raise its context, as with OLLAMA_CONTEXT_LENGTH`,
  );
}

/** The chunks up to `[DONE]`. It throws if the stream ends before that. */
async function* chunksOf(response: Response): AsyncGenerator<Chunk> {
  let hasBegun = false;
  for await (const { event, data, isUnterminated } of eventsOf(response)) {
    if (data.startsWith("[DONE]")) return;
    if (event === "error") throw streamFailureOf(data);
    if (data.trim() === "") continue;
    let chunk: Chunk | null;
    try {
      chunk = JSON.parse(data);
    } catch {
      throw new LanguageModelFailure(isUnterminated ? CUT_OFF : NO_STREAM);
    }
    if (chunk?.error || chunk?.object === "error") throw streamFailureOf(data);
    hasBegun = true;
    yield chunk ?? {};
  }
  throw new LanguageModelFailure(hasBegun ? CUT_OFF : NO_STREAM);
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
      if (bytes > MAX_RESPONSE_BYTES)
        throw new LanguageModelFailure("the model's server sent more than any answer needs");
      yield decoder.decode(chunk, { stream: true });
    }
  } catch (error) {
    throw error instanceof LanguageModelFailure ? error : new LanguageModelFailure(CUT_OFF);
  }
}

/** Its message is for anyone who asks. It has none of the server's own words, as servers repeat keys in their errors. */
export class LanguageModelFailure extends Error {}

const NO_QUOTA = "the model's account has no quota or credit left; check its plan and billing";

/** OpenAI names this cause in an error's `code` and `type`, and gives it the status of a rate limit. */
const isOutOfQuota = (body: string): boolean => /"(?:code|type)"\s*:\s*"insufficient_quota"/.test(body);

function refusalOf({ status, headers }: Response, body: string): LanguageModelFailure {
  if (status === 402 || isOutOfQuota(body)) return new LanguageModelFailure(`${NO_QUOTA} (HTTP ${status})`);
  const wait = Number(headers.get("retry-after"));
  const causes: Record<number, string> = {
    400: "the model's server refused the request (HTTP 400); check --llm-model, or lower --llm-budget",
    401: "the model's server refused the key (HTTP 401); check ITSY_LLM_KEY",
    403: "the model's server refused the key (HTTP 403); check ITSY_LLM_KEY",
    404: "the model was not found (HTTP 404); check --llm-model, and --llm-url, which mostly ends in /v1",
    429: `the model's rate limit is reached (HTTP 429); try again ${wait > 0 ? `in ${Math.ceil(wait)} s` : "later"}`,
  };
  return new LanguageModelFailure(
    causes[status] ?? `the model's server ${status < 400 ? "redirects elsewhere" : "failed"} (HTTP ${status})`,
  );
}

/** For an event in the stream that reports an error. */
function streamFailureOf(data: string): LanguageModelFailure {
  return new LanguageModelFailure(isOutOfQuota(data) ? NO_QUOTA : "the model's server broke off with an error");
}

/** Throws unless a `finish_reason` says that the model came to its own end. Servers have several names for that. */
function checkFinish(reason: string): void {
  if (/^(?:stop|stop_sequence|eos|eos_token|end_turn)$/i.test(reason)) return;
  if (reason === "length") throw new LanguageModelFailure("the model was cut off at its limit of tokens");
  if (reason === "content_filter") throw new LanguageModelFailure("the model was cut off by its content filter");
  throw new LanguageModelFailure("the model was cut off by its server before it had finished");
}
