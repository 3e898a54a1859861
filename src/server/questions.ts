import { PassThrough } from "node:stream";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { Answer, AskOptions } from "../answer/types.ts";
import { ItsyError } from "../base/errors.ts";
import { type App, type Context, HttpError } from "./context.ts";
import { isTrustedOrigin } from "./guards/origins.ts";
import { type RateCheck, rateCheck } from "./guards/request.ts";
import { readerFor, visitorKeyOf } from "./reading.ts";

/** The status that nginx logs for it. Nobody is left to receive it. */
const CLIENT_LEFT = 499;
const NOT_NAMED = "the model answers only for sites that --cors names, so this is a quote";

type Progress = Pick<AskOptions, "onQuote" | "onText">;

/** Visitors' questions. Each costs many searches and maybe a model's time, so they have a rate limit of their own. */
export class QuestionService {
  readonly #context: Context;
  readonly #checkRate: RateCheck | null;

  constructor(app: App, context: Context) {
    const { askLimit } = context.settings;
    this.#context = context;
    this.#checkRate = askLimit === 0 ? null : questionLimit(app, askLimit);
  }

  /** It stops when the client leaves. A site that the owner has not named never gets the model's time. */
  async ask(
    request: FastifyRequest,
    reply: FastifyReply,
    question: string,
    { filter, llm, meaning, onQuote, onText }: Pick<AskOptions, "filter" | "llm" | "meaning"> & Progress,
  ): Promise<Answer> {
    const { settings, onError } = this.#context;
    const reader = readerFor(this.#context, request);
    await this.#checkRate?.(request, reply);
    const options = { ...settings.model, filter, llm, meaning, onQuote, onText, signal: departureOf(reply) };
    if (llm !== false && settings.model.llmModel !== undefined && !isTrustedOrigin(settings, request))
      return { ...(await reader.ask(question, { ...options, llm: false })), notice: NOT_NAMED };
    const answer = await reader.ask(question, options);
    // Only the owner can mend a model that fails.
    if (answer.model === null && answer.notice !== null) onError(new ItsyError("input", answer.notice));
    return answer;
  }
}

/** Colleagues share an address, so a visitor who has names is counted by those. */
function questionLimit(app: App, perMinute: number): RateCheck {
  const byAddress = rateCheck(app, perMinute, "questions");
  const byNames = rateCheck(app, perMinute, "questions", visitorKeyOf);
  return (request, reply) => (request.visitor?.principals.length ? byNames : byAddress)(request, reply);
}

function departureOf({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const leave = (): void => controller.abort(new HttpError(CLIENT_LEFT, "the client has left"));
  if (raw.destroyed) leave();
  else raw.once("close", leave);
  return controller.signal;
}

export const EVENT_STREAM = "text/event-stream";
/** A model may reason in silence for longer than a proxy waits. */
const HEARTBEAT_MS = 15_000;

/**
 * Sends the `quote` and `text` events that `work` tells of, or those that it sends itself, then an `answer` event with its result.
 * The stream opens with its first event, so that a refusal before then keeps its status.
 */
export async function streamAnswer(
  reply: FastifyReply,
  work: (progress: Progress, send: (event: string, data: object) => void) => Promise<object>,
): Promise<FastifyReply> {
  let events: PassThrough | undefined;
  const write = (lines: string): void => {
    if (events === undefined) {
      events = new PassThrough();
      // Without the header, nginx holds the events back until its buffer is full.
      reply.type(EVENT_STREAM).header("x-accel-buffering", "no").send(events);
    }
    events.write(`${lines}\n\n`);
  };
  const send = (name: string, data: object): void => write(`event: ${name}\ndata: ${JSON.stringify(data)}`);
  const heartbeat = setInterval(write, HEARTBEAT_MS, ":");
  try {
    send(
      "answer",
      await work({ onQuote: (quote) => send("quote", quote), onText: (text) => send("text", { text }) }, send),
    );
  } catch (error) {
    // Once it is open, a stream that ends with no `answer` is how a client learns of a failure.
    if (events === undefined) throw error;
  } finally {
    clearInterval(heartbeat);
    events?.end();
  }
  return reply;
}
