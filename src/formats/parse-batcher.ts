import type { ParseRequest, ParseResult } from "./parse-response.ts";

const MAX_BATCH = { requests: 16, bytes: 2 ** 20 };

/** Parses a batch in a thread. The buffers in `transferList` are moved there. */
type Send = (requests: ParseRequest[], transferList: ArrayBuffer[]) => Promise<ParseResult[]>;

interface Pending {
  request: ParseRequest;
  transferList: ArrayBuffer[];
  resolve(result: ParseResult): void;
  reject(error: unknown): void;
}

/** Gathers requests into batches, as a message to a thread and its answer cost about a fifth of parsing a page. */
export class ParseBatcher {
  readonly #send: Send;
  readonly #leastUnderWay: number;
  readonly #pending: Pending[] = [];
  #bytes = 0;
  #underWay = 0;

  /** A batch waits to fill only while each thread has one in hand and another to go on with. */
  constructor(send: Send, threads: number) {
    this.#send = send;
    this.#leastUnderWay = 2 * threads;
  }

  parse(request: ParseRequest, transferList: ArrayBuffer[]): Promise<ParseResult> {
    // A large page goes alone, so that no other waits for it or fails with it.
    if (request.body.length >= MAX_BATCH.bytes && this.#pending.length > 0) void this.#sendPending();
    return new Promise((resolve, reject) => {
      const count = this.#pending.push({ request, transferList, resolve, reject });
      this.#bytes += request.body.length;
      if (count === MAX_BATCH.requests || this.#bytes >= MAX_BATCH.bytes) void this.#sendPending();
      else if (count === 1) setImmediate(() => this.#sendIfWanted());
    });
  }

  #sendIfWanted(): void {
    if (this.#pending.length > 0 && this.#underWay < this.#leastUnderWay) void this.#sendPending();
  }

  async #sendPending(): Promise<void> {
    const batch = this.#pending.splice(0);
    this.#bytes = 0;
    this.#underWay++;
    try {
      const results = await this.#send(
        batch.map(({ request }) => request),
        batch.flatMap(({ transferList }) => transferList),
      );
      for (const [i, { resolve }] of batch.entries()) resolve(results[i]);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    this.#underWay--;
    this.#sendIfWanted();
  }
}
