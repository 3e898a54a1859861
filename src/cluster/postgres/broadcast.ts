import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { parsePostgresAddress, type ServerAddress } from "../address.ts";
import { connect } from "./connect.ts";
import { PostgresFailure } from "./errors.ts";
import { parametersOf } from "./parameters.ts";

/** A notification holds less than 8,000 bytes, so a batch is sent in pieces. They arrive together. */
const PIECE_LENGTH = 7800;
const BATCH_MESSAGES = 200;
/** During an outage, messages past this many are dropped. */
const MAX_WAITING = 20_000;
const RETRY_MS = 1000;
const QUERY_TIMEOUT_MS = 10_000;
/** A connection that only listens would not notice that its server is gone. */
const IDLE_MS = 15_000;

/**
 * Messages from each server to all, itself included, by LISTEN and NOTIFY. All hear them in the same order, and no
 * table ever holds them. One may be heard twice if a connection breaks.
 */
export class Broadcast<Message> {
  readonly #address: ServerAddress;
  readonly #channel: string;
  readonly #listener: (message: Message, isOwn: boolean) => void;
  readonly #onError: (error: unknown) => void;
  readonly #sender = randomUUID();
  readonly #waiting: Message[] = [];
  readonly #running: Promise<void>;
  #client: pg.Client | undefined;
  #received = "";
  /** Aborted to end the pause between two rounds. */
  #pause = new AbortController();
  #round: Promise<void> | undefined;
  #isFailing = false;
  #isClosed = false;

  /** `onError` is called once for each run of failures. */
  constructor(
    url: string,
    channel: string,
    listener: (message: Message, isOwn: boolean) => void,
    onError: (error: unknown) => void,
  ) {
    this.#address = parsePostgresAddress(url);
    this.#channel = channel;
    this.#listener = listener;
    this.#onError = onError;
    this.#running = this.#run();
  }

  publish(message: Message): void {
    if (this.#waiting.length < MAX_WAITING) this.#waiting.push(message);
    if (!this.#isFailing) this.#pause.abort();
  }

  /** Resolves once this server has heard all that was sent so far, or has failed to. */
  async flush(): Promise<void> {
    await this.#round;
    await this.#exchange();
  }

  /** What could not be sent is heard by this server alone. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#pause.abort();
    await this.#running;
    while (this.#waiting.length > 0 && !this.#isFailing) await this.#exchange();
    for (const message of this.#waiting.splice(0)) this.#listener(message, true);
    this.#disconnect(this.#client);
  }

  async #run(): Promise<void> {
    while (!this.#isClosed) {
      await this.#exchange();
      if (this.#isClosed || (this.#waiting.length > 0 && !this.#isFailing)) continue;
      this.#pause = new AbortController();
      await sleep(this.#client ? IDLE_MS : RETRY_MS, null, { signal: this.#pause.signal }).catch(() => {});
    }
  }

  #exchange(): Promise<void> {
    this.#round ??= this.#send().finally(() => (this.#round = undefined));
    return this.#round;
  }

  /** It sends on the connection that listens, so a server never misses a message of its own. */
  async #send(): Promise<void> {
    const wasConnected = this.#client !== undefined;
    try {
      const client = this.#client ?? (await this.#listen());
      const messages = this.#waiting.slice(0, BATCH_MESSAGES);
      const notify = {
        text: "SELECT pg_notify($1, piece) FROM unnest($2::text[]) AS piece",
        values: [this.#channel, messages.length > 0 ? piecesOf({ sender: this.#sender, messages }) : []],
        query_timeout: QUERY_TIMEOUT_MS,
      };
      await client.query(notify);
      this.#waiting.splice(0, messages.length);
      this.#isFailing = false;
    } catch (error) {
      this.#disconnect(this.#client);
      // A connection that broke is no news if a new one works.
      if (wasConnected) return this.#send();
      if (!this.#isFailing)
        this.#onError(error instanceof PostgresFailure ? error : new PostgresFailure(error, this.#address.label));
      this.#isFailing = true;
    }
  }

  async #listen(): Promise<pg.Client> {
    const client = await connect(parametersOf(this.#address, process.env), this.#address.label);
    this.#client = client;
    client.on("notification", ({ payload = "" }) => this.#receive(payload));
    client.on("error", () => {
      this.#disconnect(client);
      this.#pause.abort();
    });
    const listen = {
      text: `SET synchronous_commit = off; LISTEN ${client.escapeIdentifier(this.#channel)}`,
      query_timeout: QUERY_TIMEOUT_MS,
    };
    await client.query(listen);
    return client;
  }

  #disconnect(client: pg.Client | undefined): void {
    if (!client || client !== this.#client) return;
    this.#client = undefined;
    void client.end().catch(() => {});
  }

  #receive(piece: string): void {
    const [number, count, text] = piece.split(" ");
    this.#received = number === "1" ? text : this.#received + text;
    if (number !== count) return;
    try {
      const { sender, messages } = JSON.parse(Buffer.from(this.#received, "base64").toString());
      for (const message of messages) this.#listener(message, sender === this.#sender);
    } catch (error) {
      // Anything that is connected to the database can notify, and that must not end the server.
      this.#onError(error);
    }
  }
}

/** Each is its number, the count of pieces, and its part of the text. */
function piecesOf(batch: object): string[] {
  const text = Buffer.from(JSON.stringify(batch)).toString("base64");
  const count = Math.ceil(text.length / PIECE_LENGTH);
  return Array.from(
    { length: count },
    (_, i) => `${i + 1} ${count} ${text.slice(i * PIECE_LENGTH, (i + 1) * PIECE_LENGTH)}`,
  );
}
