import { type Dispatcher, errors } from "undici";
import { firstHeader, type HttpHeaders } from "../../../document/headers.ts";
import { tooLarge } from "./failure.ts";
import type { HttpResponse } from "./response.ts";

/** Reading a short unwanted body keeps its connection for the next request. */
const MAX_DISCARDED_BYTES = 64 * 1024;

/** Which bodies are read, and how far. */
export interface BodyLimits {
  /** After decompression. */
  maxBytes: number;
  /** Whether a longer body is cut short, and not refused. */
  truncate?: boolean;
  /** Whether the body of a successful response is worth downloading. */
  wants?: (headers: HttpHeaders) => boolean;
}

/** Receives one response from undici. Its callbacks cost much less than a stream and an `AbortSignal` do. */
export class Exchange implements Dispatcher.DispatchHandler {
  /** Its body still has its content coding. */
  readonly response: Promise<HttpResponse>;
  readonly #limits: BodyLimits;
  #resolve!: (response: HttpResponse) => void;
  #reject!: (error: unknown) => void;
  #isSettled = false;
  #controller: Dispatcher.DispatchController | undefined;
  #sentAt = 0;
  #head: HttpResponse | undefined;
  /** Null while a body is being discarded. */
  #chunks: Buffer[] | null = null;
  #length = 0;
  #declaredLength = 0;

  constructor(limits: BodyLimits) {
    this.#limits = limits;
    this.response = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  send(dispatcher: Dispatcher, options: Dispatcher.DispatchOptions): void {
    this.#sentAt = performance.now();
    if (!this.#isSettled) dispatcher.dispatch(options, this);
  }

  /** Whether the response's head has come. */
  get hasHead(): boolean {
    return this.#head !== undefined;
  }

  /** Rejects the response at once, even while undici is still connecting. */
  fail(reason: unknown): void {
    this.#reject(reason);
    this.#hangUp();
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#isSettled) this.#hangUp();
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: HttpHeaders): void {
    if (status < 200) return;
    this.#head = { status, headers, body: null, latencyMs: performance.now() - this.#sentAt };
    this.#declaredLength = Number(firstHeader(headers, "content-length")) || 0;
    if (status <= 299 && this.#limits.wants?.(headers) !== false) this.#chunks = [];
    else if (this.#declaredLength > MAX_DISCARDED_BYTES) this.#cutShort();
  }

  onResponseData(_: Dispatcher.DispatchController, chunk: Buffer): void {
    const { maxBytes, truncate } = this.#limits;
    this.#length += chunk.length;
    this.#chunks?.push(chunk);
    if (!this.#chunks || truncate) {
      if (this.#length > (this.#chunks ? maxBytes : MAX_DISCARDED_BYTES)) this.#cutShort();
    } else if (Math.max(this.#length, this.#declaredLength) > maxBytes) {
      this.fail(tooLarge(maxBytes));
    }
  }

  onResponseEnd(): void {
    if (this.#isSettled || !this.#head) return;
    this.#isSettled = true;
    // Even one chunk is copied, as the body may be moved to another thread and the socket's buffer must stay.
    this.#head.body = this.#chunks && Buffer.concat(this.#chunks, this.#length);
    this.#resolve(this.#head);
  }

  onResponseError(_: Dispatcher.DispatchController, error: Error): void {
    // A fault in a body that nobody wants does not spoil the head.
    if (this.#head && !this.#chunks) this.onResponseEnd();
    this.#isSettled = true;
    this.#reject(error);
  }

  #cutShort(): void {
    this.onResponseEnd();
    this.#hangUp();
  }

  #hangUp(): void {
    this.#isSettled = true;
    this.#controller?.abort(new errors.RequestAbortedError());
  }
}
