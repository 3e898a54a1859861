import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Answer } from "../answer/types.ts";
import type { Reader } from "../reader/reader.ts";

const MAX_ANSWERS = 1000;
const KEPT_MS = 12 * 3_600_000;

/** What a model has lately written for the page. Each answer has an address, so Back and a reload call no model. */
export class WrittenAnswers {
  readonly #reader: Reader;
  readonly #answers = new LRUCache<string, { question: string; answer: Answer }>({ max: MAX_ANSWERS, ttl: KEPT_MS });

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  /** Returns its id, which nobody else can guess. */
  keep(question: string, answer: Answer): string {
    const id = randomUUID();
    this.#answers.set(id, { question, answer });
    return id;
  }

  /** An answer is forgotten once a page that it drew on has been blocked or removed. */
  async find(id: string, question: string): Promise<Answer | undefined> {
    const kept = this.#answers.get(id);
    if (kept?.question !== question) return undefined;
    // A record's key may have a "#" of its own.
    const urls = kept.answer.passages.map(({ url, type }) => (type === "record" ? url : url.split("#", 1)[0]));
    for (const url of new Set(urls)) if ((await this.#reader.read(url)) === null) return undefined;
    return kept.answer;
  }
}
