import type pg from "pg";
import { PostgresFailure } from "./errors.ts";

const IDLE_MS = 10_000;
const WAIT_MS = 10_000;

/** Lends up to `size` connections at a time. pg's own pool gives each connection one host and one try. */
export class PostgresPool {
  readonly #label: string;
  readonly #connect: () => Promise<pg.Client>;
  /** Each with the timer that ends it, the last used last. */
  readonly #idle = new Map<pg.Client, NodeJS.Timeout>();
  readonly #waiting = new Set<() => void>();
  readonly #running = new Set<Promise<unknown>>();
  #freeSlots: number;
  #isClosed = false;

  constructor(label: string, size: number, connect: () => Promise<pg.Client>) {
    this.#label = label;
    this.#freeSlots = size;
    this.#connect = connect;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** If `work` fails its connection is ended, which takes back whatever it had begun. */
  async use<Result>(work: (client: pg.Client) => Promise<Result>): Promise<Result> {
    await this.#takeSlot();
    const running = this.#lend(work);
    this.#running.add(running);
    return running.finally(() => {
      this.#running.delete(running);
      this.#freeSlot();
    });
  }

  /** Waits for the work that has a connection, and fails the rest. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#running);
    for (const client of this.#idle.keys()) this.#discard(client);
  }

  async #lend<Result>(work: (client: pg.Client) => Promise<Result>): Promise<Result> {
    if (this.#isClosed) throw new PostgresFailure(new Error("its connections were closed"), this.#label);
    const client = this.#takeIdle() ?? (await this.#open());
    try {
      const result = await work(client);
      const timer = setTimeout(() => this.#discard(client), IDLE_MS);
      this.#idle.set(client, timer);
      return result;
    } catch (error) {
      this.#discard(client);
      throw error;
    }
  }

  async #open(): Promise<pg.Client> {
    const client = await this.#connect();
    return client.on("error", () => this.#idle.has(client) && this.#discard(client));
  }

  #takeIdle(): pg.Client | undefined {
    const client = [...this.#idle.keys()].at(-1);
    if (client) this.#forget(client);
    return client;
  }

  #discard(client: pg.Client): void {
    this.#forget(client);
    void client.end();
  }

  #forget(client: pg.Client): void {
    clearTimeout(this.#idle.get(client));
    this.#idle.delete(client);
  }

  async #takeSlot(): Promise<void> {
    if (this.#freeSlots > 0) return void this.#freeSlots--;
    await new Promise<void>((resolve, reject) => {
      const grant = (): void => {
        clearTimeout(deadline);
        resolve();
      };
      const deadline = setTimeout(() => {
        this.#waiting.delete(grant);
        reject(new PostgresFailure(new Error("all connections to it stayed busy"), this.#label));
      }, WAIT_MS);
      this.#waiting.add(grant);
    });
  }

  #freeSlot(): void {
    const [next] = this.#waiting;
    if (this.#waiting.delete(next)) next();
    else this.#freeSlots++;
  }
}
