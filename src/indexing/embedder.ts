import { withAbort } from "../base/async.ts";
import { packVector } from "../index/vectors/format.ts";
import { EmbeddingInputRefused, type Encoder } from "../models/types.ts";
import type { ChunkRun, PASSES, StoredSpace, VectorStore } from "../storage/vectors.ts";
import { chunkPage } from "./chunking.ts";
import { checkDimensions } from "./vector-space.ts";

/** A batch is what a kill can lose, and takes a small model half a second. Servers take at least 32 texts at once. */
const BATCH_CHUNKS = 32;
const PAGES_READ = 32;

export interface EmbeddingProgress {
  /** The texts that this run has embedded, of so many. A text that several pages have counts once. */
  done: number;
  total: number;
  /** Null until the pace is known. */
  secondsLeft: number | null;
}

interface Batch {
  runs: ChunkRun[];
  /** By hash. */
  texts: Map<number, string>;
}

/** Gives the chunks that lack one their vector. Each batch is stored as it is done, so a later run carries on from there. */
export class Embedder {
  /** How many texts the model has been given. */
  embedded = 0;
  /** How many of them a server would not take. They are left to words. */
  refused = 0;
  readonly #store: VectorStore;
  readonly #encoder: Encoder;
  readonly #space: StoredSpace;
  readonly #urls: readonly string[] | undefined;
  /** The texts that are with the model, or wait to be stored. */
  readonly #inFlight = new Set<number>();

  /** With `urls` it keeps to those pages. */
  constructor(store: VectorStore, encoder: Encoder, space: StoredSpace, urls?: readonly string[]) {
    this.#store = store;
    this.#encoder = encoder;
    this.#space = space;
    this.#urls = urls;
  }

  /** `afterPass` runs each time that all pages have reached the next level of detail. */
  async run(
    signal: AbortSignal,
    onProgress: (progress: EmbeddingProgress) => void,
    afterPass: () => Promise<void>,
  ): Promise<void> {
    if ((await this.#store.pending("all", this.#urls)).length === 0) return;
    const total = await this.#store.countUnknown(this.#urls);
    const started = performance.now();
    let done = 0;
    onProgress({ done, total, secondsLeft: null });
    const onStored = (count: number): void => {
      done += count;
      const isPaceKnown = done >= 4 * BATCH_CHUNKS * this.#encoder.concurrency;
      const secondsLeft = Math.round((((performance.now() - started) / 1000) * Math.max(0, total - done)) / done);
      onProgress({ done, total, secondsLeft: isPaceKnown ? secondsLeft : null });
    };
    for (const pass of ["first", "leads", "all"] as const) {
      await withAbort([signal], (stop) => this.#runPass(pass, stop, onStored));
      await afterPass();
    }
  }

  /** A page's chunks become searchable in order, so batches are stored in order, though several are embedded at once. */
  async #runPass(pass: keyof typeof PASSES, stop: AbortController, onStored: (count: number) => void): Promise<void> {
    const storing: Promise<void>[] = [];
    const fail = (error: unknown): void => stop.abort(error);
    try {
      for await (const batch of this.#batchesOf(pass)) {
        if (storing.length >= 2 * this.#encoder.concurrency) await storing.shift();
        if (stop.signal.aborted) break;
        const hashes = await this.#unknownIn(batch);
        const embedding = this.#embed(
          hashes.map((hash) => batch.texts.get(hash) ?? ""),
          stop.signal,
        );
        const store = async (before: Promise<void> | undefined): Promise<void> => {
          const [vectors] = await Promise.all([embedding, before]);
          await this.#store.saveVectors(
            this.#space,
            hashes.map((hash, i) => ({ hash, vector: vectors[i] })),
            batch.runs,
          );
          for (const hash of hashes) this.#inFlight.delete(hash);
          onStored(hashes.length);
        };
        storing.push(store(storing.at(-1)).catch(fail));
      }
    } catch (error) {
      fail(error);
    }
    await Promise.all(storing);
    stop.signal.throwIfAborted();
  }

  async #unknownIn({ texts }: Batch): Promise<number[]> {
    const fresh = [...texts.keys()].filter((hash) => !this.#inFlight.has(hash));
    const known = new Set(await this.#store.known(fresh));
    const unknown = fresh.filter((hash) => !known.has(hash));
    for (const hash of unknown) this.#inFlight.add(hash);
    return unknown;
  }

  async #embed(texts: readonly string[], signal: AbortSignal): Promise<Uint8Array[]> {
    const vectors = texts.length > 0 ? await this.#vectorsOf(texts, signal) : [];
    checkDimensions(this.#space, vectors);
    this.embedded += texts.length;
    return vectors.map(packVector);
  }

  /** One text that a server refuses must not hold up all others. It gets a vector that is near nothing. */
  async #vectorsOf(texts: readonly string[], signal: AbortSignal): Promise<Float32Array[]> {
    try {
      return await this.#encoder.embed(texts, "passage", signal);
    } catch (error) {
      if (!(error instanceof EmbeddingInputRefused)) throw error;
    }
    if (texts.length > 1) {
      const half = texts.length >> 1;
      return [
        ...(await this.#vectorsOf(texts.slice(0, half), signal)),
        ...(await this.#vectorsOf(texts.slice(half), signal)),
      ];
    }
    // If it refuses a plain word too, the text is not to blame.
    await this.#encoder.embed(["text"], "passage", signal);
    this.refused++;
    return [new Float32Array(this.#space.dimensions)];
  }

  async *#batchesOf(pass: keyof typeof PASSES): AsyncGenerator<Batch> {
    const pending = await this.#store.pending(pass, this.#urls);
    let batch: Batch = { runs: [], texts: new Map() };
    let room = BATCH_CHUNKS;
    for (let i = 0; i < pending.length; i += PAGES_READ) {
      const wanted = pending.slice(i, i + PAGES_READ);
      const pages = await this.#store.pages(wanted.map(({ id }) => id));
      for (const { id, embedded, goal } of wanted) {
        const page = pages.find((one) => one.id === id);
        const chunks = page ? chunkPage(page, this.#space).chunks.slice(0, goal) : [];
        for (let from = embedded; from < chunks.length; ) {
          const run = chunks.slice(from, from + room);
          batch.runs.push({ page: id, from, count: run.length });
          for (const { hash, text } of run) batch.texts.set(hash, text);
          from += run.length;
          room -= run.length;
          if (room > 0) continue;
          yield batch;
          [batch, room] = [{ runs: [], texts: new Map() }, BATCH_CHUNKS];
        }
      }
    }
    if (batch.runs.length > 0) yield batch;
  }
}
