// Embedding follows every change to the pages, once their words are searchable.

import { counted } from "../base/format.ts";
import { embedSettingsOf } from "../config/embed-settings.ts";
import type { Config, EmbedOptions, EmbedSettings } from "../config/option-types.ts";
import { updateChunks } from "../indexing/chunking.ts";
import { Embedder, type EmbeddingProgress } from "../indexing/embedder.ts";
import { IndexUnavailable } from "../indexing/search-index.ts";
import { spaceOf } from "../indexing/vector-space.ts";
import { openCrossEncoder, openEncoder } from "../models/open.ts";
import { type Encoder, type Loading, ModelUnavailable } from "../models/types.ts";
import type { EmbeddingState, StoredSpace, VectorStore } from "../storage/vectors.ts";
import type { Backend } from "./backend.ts";
import type { EmbeddingSummary } from "./progress.ts";

interface EmbeddingRun {
  signal: AbortSignal;
  /** Keeps it to these pages. */
  urls?: readonly string[];
  /** Makes sure that a server still has the same model, even if there is nothing to embed. */
  verifies?: boolean;
  onNotice?(message: string): void;
  onProgress?(progress: EmbeddingProgress): void;
}

/** Has the database remember how it is to be embedded. */
export async function configureEmbedding(
  { store }: Backend,
  flags: EmbedOptions,
  config: Config | undefined,
): Promise<void> {
  const remembered = (await store.vectors.state())?.settings ?? null;
  const settings = embedSettingsOf(flags, config, remembered);
  if (JSON.stringify(settings) !== JSON.stringify(remembered)) await store.vectors.configure(settings);
}

/** Undefined if the database is not to be embedded. */
export async function embedPages(backend: Backend, run: EmbeddingRun): Promise<EmbeddingSummary | undefined> {
  const { store, indexer } = backend;
  const { signal, urls, onNotice: notify = () => {}, onProgress = () => {} } = run;
  const state = await store.vectors.state();
  if (!state) return undefined;
  let encoder: Encoder | undefined;
  let embedder: Embedder | undefined;
  let error: string | null = null;
  const close = (): void => encoder?.close();
  signal.addEventListener("abort", close);
  try {
    // Text that has gone must lose its vectors even if the model cannot be had.
    await updateChunks(store, urls, signal);
    await backend.index.checkVectorSearch();
    encoder = await openEncoder(state.settings, "indexing", { notify, signal });
    const space = await enterSpace(backend, state, encoder, run);
    embedder = new Embedder(store.vectors, encoder, space, urls);
    // OpenSearch gets a page's vectors with the page, which is logged as changed.
    const publish = async (): Promise<void> => (urls ? indexer.publish(urls) : indexer.update(signal));
    await embedder.run(signal, onProgress, publish);
    if (embedder.refused > 0)
      notify(`The embeddings server refused ${counted(embedder.refused, "passage")}, which only words will find.`);
    if (!urls) await fetchReranker(state.settings, { notify, signal });
  } catch (cause) {
    signal.throwIfAborted();
    if (!(cause instanceof ModelUnavailable || cause instanceof IndexUnavailable)) throw cause;
    error = cause.message;
    if (!embedder && (await keepKnownModel(store.vectors, state))) error += `; ${state.space?.model} stays in use`;
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
  const passages = urls ? 0 : (await store.vectors.counts()).passages;
  return { model: state.settings.model, passages, embedded: embedder?.embedded ?? 0, error };
}

/** A new model's space replaces the old only once that model has answered, so a wrong name loses no vectors. */
async function enterSpace(
  { store }: Backend,
  state: EmbeddingState,
  encoder: Encoder,
  { signal, urls, verifies, onNotice }: EmbeddingRun,
): Promise<StoredSpace> {
  const probesServer = verifies || (await store.vectors.pending("all", urls)).length > 0;
  const { url, keyHash } = state.settings;
  const space = { ...(await spaceOf(encoder, url, state.space, { signal, probesServer })), keyHash };
  if (JSON.stringify(space) !== JSON.stringify(state.space)) await store.vectors.setSpace(space);
  if (space.id === state.space?.id) return space;
  if (state.space) onNotice?.("The model is another one, so all passages are embedded anew.");
  await updateChunks(store, urls, signal);
  return space;
}

/** Forgets a new model that has failed, so that a mistyped name does not fail every later crawl. False if it is not new. */
async function keepKnownModel(vectors: VectorStore, { settings, space }: EmbeddingState): Promise<boolean> {
  const isSame = space?.url === settings.url && space?.model.split("@")[0] === settings.model.split("@")[0];
  if (!space || isSame) return false;
  await vectors.configure({ ...settings, model: space.model, url: space.url, keyHash: space.keyHash });
  return true;
}

/** The first question should not wait for a download. Who embeds on a server may never ask one, and is spared it. */
async function fetchReranker({ url, rerankModel }: EmbedSettings, loading: Loading): Promise<void> {
  if (url === undefined && rerankModel !== null) (await openCrossEncoder(rerankModel, loading)).close();
}
