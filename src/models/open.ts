// The code that runs a model is loaded only when one is used.

import type { EmbedSettings } from "../config/option-types.ts";
import type { CrossEncoder, Encoder, Loading } from "./types.ts";

/** With `url` the model is that server's, and without it `model` is a folder's absolute path or a name on the hub. */
export async function openEncoder(
  { model, url, keyHash }: Omit<EmbedSettings, "rerankModel">,
  workload: "queries" | "indexing",
  loading: Loading,
): Promise<Encoder> {
  if (url !== undefined)
    return (await import("./remote.ts")).openRemoteEncoder(url, keyHash, model, workload === "indexing");
  return (await import("./local.ts")).openLocalEncoder(model, workload, loading);
}

export async function openCrossEncoder(model: string, loading: Loading): Promise<CrossEncoder> {
  return (await import("./local.ts")).openLocalCrossEncoder(model, loading);
}
