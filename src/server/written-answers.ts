import { randomUUID } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import type { Answer } from "../answer/types.ts";
import type { Context } from "./context.ts";
import { readerFor, visitorKeyOf } from "./reading.ts";

const MAX_ANSWERS = 1000;
const KEPT_MS = 12 * 3_600_000;

const keyOf = (request: FastifyRequest, id: string): string => `${visitorKeyOf(request)} ${id}`;

/** What a model has lately written for the page. Each answer has an address, so Back and a reload call no model. */
export class WrittenAnswers {
  readonly #context: Context;
  readonly #answers = new LRUCache<string, { question: string; answer: Answer }>({ max: MAX_ANSWERS, ttl: KEPT_MS });

  constructor(context: Context) {
    this.#context = context;
  }

  /** Returns its id, which nobody can guess. A link with it is of no use to a visitor with other names. */
  keep(request: FastifyRequest, question: string, answer: Answer): string {
    const id = randomUUID();
    this.#answers.set(keyOf(request, id), { question, answer });
    return id;
  }

  /** An answer is forgotten once a page that it drew on has been blocked, removed or closed to the visitor. */
  async find(request: FastifyRequest, id: string, question: string): Promise<Answer | undefined> {
    const kept = this.#answers.get(keyOf(request, id));
    if (kept?.question !== question) return undefined;
    // A record's key may have a "#" of its own.
    const urls = kept.answer.passages.map(({ url, type }) => (type === "record" ? url : url.split("#", 1)[0]));
    const reader = readerFor(this.#context, request);
    for (const url of new Set(urls)) if ((await reader.read(url)) === null) return undefined;
    return kept.answer;
  }
}
