import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { refuseUsage } from "../base/errors.ts";
import { DEFAULT_EMBED_MODEL, DEFAULT_RERANK_MODEL } from "./defaults.ts";
import { embedKey, hashKey } from "./embed-key.ts";
import type { Config, EmbedOptions, EmbedSettings } from "./option-types.ts";

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*(?:@\w[\w.-]*)?$/;

/** What holds once the configuration, and then the flags, are laid over what the database remembers. Null is off. */
export function embedSettingsOf(
  flags: EmbedOptions,
  config: Config | undefined,
  remembered: EmbedSettings | null,
): EmbedSettings | null {
  if (flags.embed === false && Object.keys(flags).length > 1)
    refuseUsage("--no-embed cannot go with a model to embed with");
  return overlay(config ? overlay(remembered, config.embedding, config.folder) : remembered, flags, ".");
}

function overlay(
  old: EmbedSettings | null,
  { embed, embedModel, embedUrl, rerankModel }: EmbedOptions,
  folder: string,
): EmbedSettings | null {
  if (embed === false || (!old && !(embed || embedModel || embedUrl))) return null;
  const usual = old ?? { model: DEFAULT_EMBED_MODEL, rerankModel: DEFAULT_RERANK_MODEL };
  const reranker = { rerankModel: rerankModel === undefined ? usual.rerankModel : rerankerOf(rerankModel, folder) };
  if (embedUrl !== undefined) {
    if (embedModel === undefined && usual.url === undefined)
      refuseUsage("--embed-url needs --embed-model, the name of a model that the server has");
    const key = embedKey();
    const named = { url: embedUrl, ...(key && { keyHash: hashKey(key, embedUrl) }) };
    return { ...usual, model: embedModel ?? usual.model, ...named, ...reranker };
  }
  if (embedModel === undefined) return { ...usual, ...reranker };
  // A bare name is no model on the hub, so it is another of the same server's.
  const isServed = usual.url !== undefined && (embedModel === usual.model || !/[/\\]/.test(embedModel));
  return isServed
    ? { ...usual, model: embedModel, ...reranker }
    : { model: localModelOf(embedModel, folder), ...reranker };
}

export function rerankerOf(typed: string, folder = "."): string | null {
  return typed.trim().toLowerCase() === "none" ? null : localModelOf(typed, folder);
}

/** A name on the hub, or a folder's absolute path. */
function localModelOf(typed: string, folder: string): string {
  const name = typed.trim().replace(/^(?:https:\/\/)?(?:huggingface|hf)\.co\/(.*?)\/?$/, "$1");
  const path = resolve(folder, name.replace(/^~(?=[/\\])/, homedir));
  return HUB_NAME.test(name) && !existsSync(path) ? name : path;
}
