// One streamed chat completion.
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { codeOf } from "../base/errors.ts";
import { finishFailureOf, ModelFailure, refusalOf, streamFailureOf } from "./failure.ts";
import { MAX_ANSWER_MS, type Model } from "./options.ts";
import type { Message } from "./prompt.ts";
import { Reply, type ReplyListener } from "./reply.ts";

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
  const reply = new Reply(listener, bareReasoners.has(identity), (error) => stop.abort(error));
  try {
    for await (const { delta, finish_reason: reason } of choicesOf(await post(model, messages, stopped))) {
      // Reasoning comes under names that differ by server, and shows that the model is at work.
      if (Object.entries(delta ?? {}).some(([name, value]) => name !== "role" && value)) silence.refresh();
      if (typeof delta?.content === "string") reply.add(delta.content);
      if (!reason) continue;
      const failure = finishFailureOf(reason);
      if (failure) throw failure;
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
