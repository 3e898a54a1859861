// Finds a model's files, on the hub or in a folder, and reads from them how it is to be run.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { open, readFile, stat, writeFile } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";
import { cachePath } from "../base/cache-folder.ts";
import { messageOf } from "../base/errors.ts";
import { bertGraph, GRAPH_VERSION, isPlainBert, type ModelConfig } from "./bert.ts";
import { makeOnce } from "./cache.ts";
import { type Conventions, conventionsOf } from "./conventions.ts";
import { HubModel } from "./hub.ts";
import { type Loading, type ModelTraits, ModelUnavailable } from "./types.ts";

export interface LocalModel extends Conventions, ModelTraits {
  graphPath: string;
  tokenizerPath: string;
  tokenizerConfig: object;
  lowerCase: boolean;
}

/** The path of one of a model's files, or null if it has none of that name. */
type FileFinder = (name: string) => Promise<string | null>;

const ONNX_FILES = ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"];
const POOLING_KEYS = { cls: "cls_token", mean: "mean_tokens", max: "max_tokens", last: "lasttoken" } as const;
/** English vocabularies have some 30,000 or 50,000 tokens, and multilingual ones over 100,000. */
const MAX_ENGLISH_VOCABULARY = 60_000;
const SAMPLES = { count: 16, bytes: 4096 };

/** `name` is a folder's absolute path, or a name on the hub. */
export async function findModel(name: string, loading: Loading): Promise<LocalModel> {
  try {
    if (!isAbsolute(name)) {
      const hub = new HubModel(name, loading);
      return await readModel(await hub.pinnedName(), (file) => hub.file(file));
    }
    if (!existsSync(name)) throw new Error("there is no such folder");
    return await readModel(name, async (file) => (existsSync(join(name, file)) ? join(name, file) : null));
  } catch (error) {
    loading.signal.throwIfAborted();
    if (error instanceof ModelUnavailable) throw error;
    throw new ModelUnavailable(`the model ${name} cannot be used: ${messageOf(error)}`, { cause: error });
  }
}

async function readModel(name: string, find: FileFinder): Promise<LocalModel> {
  const textOf = async (file: string): Promise<string> => {
    const path = await find(file);
    return path === null ? "" : new TextDecoder().decode(await readFile(path));
  };
  const jsonOf = async <Json = Record<string, unknown>>(file: string): Promise<Partial<Json>> =>
    JSON.parse((await textOf(file)) || "{}");
  const tokenizerPath = await find("tokenizer.json");
  if (tokenizerPath === null) throw new Error("it has no tokenizer.json");
  if (/\.Dense"/.test(await textOf("modules.json"))) throw new Error("it has a dense layer after its pooling");
  const config = (await jsonOf<ModelConfig>("config.json")) as ModelConfig;
  const tokenizerConfig = await jsonOf<{ model_max_length: number }>("tokenizer_config.json");
  const sentence = await jsonOf<{ max_seq_length: number; do_lower_case: boolean }>("sentence_bert_config.json");
  const { prompts = {} } = await jsonOf<{ prompts: Record<string, string> }>("config_sentence_transformers.json");
  const modes = await jsonOf("1_Pooling/config.json");

  const usual = conventionsOf(`${basename(name)} ${config._name_or_path ?? ""}`);
  const poolings = Object.keys(POOLING_KEYS) as Conventions["pooling"][];
  const isNamed = (mode: Conventions["pooling"]): boolean =>
    modes[`pooling_mode_${POOLING_KEYS[mode]}`] === true || String(modes.pooling_mode).startsWith(mode);
  const pooling = poolings.find(isNamed) ?? usual.pooling;
  const prefixes = {
    query: prompts.query || usual.prefixes.query,
    passage: prompts.document || prompts.passage || usual.prefixes.passage,
  };
  const limits = [
    sentence.max_seq_length ?? usual.maxTokens,
    tokenizerConfig.model_max_length,
    config.max_position_embeddings,
  ];
  const maxTokens = Math.min(...limits.filter((limit) => typeof limit === "number"));
  const languages = await languagesOf(await textOf("README.md"), config);
  const { graphPath, fingerprint } = await graphOf(find, config);
  const identity = JSON.stringify([fingerprint, pooling, prefixes, maxTokens]);
  const lowerCase = sentence.do_lower_case === true;
  return {
    name,
    identity,
    graphPath,
    tokenizerPath,
    tokenizerConfig,
    lowerCase,
    pooling,
    prefixes,
    maxTokens,
    languages,
  };
}

async function graphOf(find: FileFinder, config: ModelConfig): Promise<{ graphPath: string; fingerprint: string }> {
  const weights = isPlainBert(config) ? await find("model.safetensors") : null;
  if (weights !== null) {
    const fingerprint = await fingerprintOf(weights);
    // A damaged copy may have the same samples, and must not give its graph to the original.
    const origin = createHash("sha256")
      .update(`${weights} ${(await stat(weights)).mtimeMs}`)
      .digest("hex")
      .slice(0, 8);
    const path = cachePath("itsy", "graphs", `${fingerprint}-${origin}-${GRAPH_VERSION}.onnx`);
    return {
      graphPath: await makeOnce(path, (partial) => writeFile(partial, bertGraph(weights, config), { flush: true })),
      fingerprint,
    };
  }
  for (const file of ONNX_FILES) {
    const graphPath = await find(file);
    if (graphPath !== null) return { graphPath, fingerprint: await fingerprintOf(graphPath) };
  }
  throw new Error("it has neither onnx/model.onnx nor the model.safetensors of a BERT");
}

/** It reads only samples, as each search needs it. Training changes nearly every weight. */
async function fingerprintOf(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const hash = createHash("sha256").update(String(size));
    for (let i = 1; i <= SAMPLES.count; i++) {
      const position = Math.max(0, Math.floor((size * i) / SAMPLES.count) - SAMPLES.bytes);
      hash.update((await file.read(Buffer.alloc(SAMPLES.bytes), { position })).buffer);
    }
    return hash.digest("hex").slice(0, 24);
  } finally {
    await file.close();
  }
}

/** From the front matter of the model's card, or else by the size of its vocabulary. */
async function languagesOf(card: string, { vocab_size = 0 }: ModelConfig): Promise<string[] | null> {
  // Some cards have thousands of lines of scores, so only this one key is parsed.
  const [entry] = /^language:.*(?:\r?\n[ -].*)*/m.exec(card.split(/^---\s*$/m)[1] ?? "") ?? [];
  const tags: unknown[] = entry ? [(await import("yaml")).parse(entry).language ?? []].flat() : [];
  const languages = tags.map((tag) => String(tag).toLowerCase().split("-", 1)[0]);
  if (languages.includes("multilingual")) return null;
  return languages.length > 0 ? languages : vocab_size > MAX_ENGLISH_VOCABULARY ? null : ["en"];
}
