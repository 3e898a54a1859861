import { setTimeout as sleep } from "node:timers/promises";
import { lruCache } from "../base/cache.ts";
import { checkDimensions } from "../indexing/vector-space.ts";
import { openCrossEncoder, openEncoder } from "../models/open.ts";
import {
  type CrossEncoder,
  EmbeddingInputRefused,
  type Encoder,
  type Loading,
  ModelUnavailable,
} from "../models/types.ts";
import type { StoredSpace } from "../storage/vectors.ts";

/** After a failure, a model is left alone for so long, so that not every search waits for it. */
const REST_MS = 10_000;
const CACHED_QUERIES = 1000;

/** One model, which is opened when it is first needed, and again when another is asked for. */
class LazyModel<Model extends { close(): void }> {
  readonly #onFailure: (message: string) => void;
  #key: string | undefined;
  #model: Promise<Model> | undefined;
  #restsUntil = 0;
  #lastFailure = "";

  constructor(onFailure: (message: string) => void) {
    this.#onFailure = onFailure;
  }

  /** Null if the model is unavailable. */
  async use<Result>(
    key: string,
    open: () => Promise<Model>,
    work: (model: Model) => Promise<Result>,
  ): Promise<Result | null> {
    if (key !== this.#key) {
      this.close();
      [this.#key, this.#restsUntil] = [key, 0];
    }
    if (performance.now() < this.#restsUntil) return null;
    this.#model ??= open();
    const model = this.#model;
    try {
      const result = await work(await model);
      this.#lastFailure = "";
      return result;
    } catch (error) {
      if (!(error instanceof ModelUnavailable)) throw error;
      // One visitor's odd query must not cost the others their model.
      if (model !== this.#model || error instanceof EmbeddingInputRefused) return null;
      this.close();
      this.rest();
      if (error.message !== this.#lastFailure) this.#onFailure(error.message);
      this.#lastFailure = error.message;
      return null;
    }
  }

  rest(): void {
    this.#restsUntil = performance.now() + REST_MS;
  }

  close(): void {
    this.#model?.then(
      (model) => model.close(),
      () => {},
    );
    this.#model = undefined;
  }
}

/** The models that searches and questions use. Where one is unavailable, they go by words, and the owner is told why. */
export class QueryTimeModels {
  readonly #loading: Loading;
  readonly #encoder: LazyModel<Encoder>;
  readonly #crossEncoder: LazyModel<CrossEncoder>;
  /** The next page of hits, and the answer above them, need the same vector. */
  readonly #vectors = lruCache<string, Float32Array>(CACHED_QUERIES);
  readonly #patienceMs: number | undefined;

  constructor(loading: Loading, patienceMs?: number) {
    this.#loading = loading;
    this.#patienceMs = patienceMs;
    this.#encoder = new LazyModel((cause) => loading.notify(`searching by words alone, as ${cause}`));
    this.#crossEncoder = new LazyModel((cause) => loading.notify(`choosing quotes by their words, as ${cause}`));
  }

  async embed(text: string, space: StoredSpace): Promise<Float32Array | null> {
    const key = `${space.id} ${text}`;
    const embed = async (encoder: Encoder): Promise<Float32Array> => {
      if (encoder.traits.identity !== space.identity)
        throw new ModelUnavailable(
          `the model ${space.model} has changed since it made the vectors; run "itsy reindex"`,
        );
      const vectors = await encoder.embed([text], "query", this.#loading.signal);
      checkDimensions(space, vectors);
      this.#vectors.set(key, vectors[0]);
      return vectors[0];
    };
    const open = (): Promise<Encoder> => openEncoder(space, "queries", this.#loading);
    const known = this.#vectors.get(key);
    if (known) return known;
    const embedding = this.#encoder.use([space.id, space.model, space.url, space.keyHash].join(), open, embed);
    if (this.#patienceMs === undefined) return embedding;
    const vector = await Promise.race([embedding, sleep(this.#patienceMs, undefined, { ref: false })]);
    if (vector === undefined) this.#encoder.rest();
    return vector ?? null;
  }

  withCrossEncoder<Result>(name: string, work: (model: CrossEncoder) => Promise<Result>): Promise<Result | null> {
    return this.#crossEncoder.use(name, () => openCrossEncoder(name, this.#loading), work);
  }

  close(): void {
    this.#encoder.close();
    this.#crossEncoder.close();
  }
}
