import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Tokenizer } from "@huggingface/tokenizers";
import type * as Runtime from "onnxruntime-common";
import type { LocalModel } from "./model-files.ts";
import { normalised } from "./types.ts";

export interface SessionSetup {
  runtimePath: string;
  model: LocalModel;
  threads: number;
}

/** A model that is loaded. It reads one text at a time, as on a processor a padded batch is no quicker. */
export class OnnxSession {
  readonly #runtime: typeof Runtime;
  readonly #session: Runtime.InferenceSession;
  readonly #model: LocalModel;
  readonly #tokenizer: Tokenizer;

  private constructor(runtime: typeof Runtime, session: Runtime.InferenceSession, model: LocalModel) {
    this.#runtime = runtime;
    this.#session = session;
    this.#model = model;
    this.#tokenizer = new Tokenizer(JSON.parse(readFileSync(model.tokenizerPath, "utf8")), model.tokenizerConfig);
  }

  static async open({ runtimePath, model, threads }: SessionSetup): Promise<OnnxSession> {
    const runtime: typeof Runtime = createRequire(import.meta.url)(runtimePath);
    const options = { intraOpNumThreads: threads, interOpNumThreads: 1, logSeverityLevel: 4 } as const;
    return new OnnxSession(runtime, await runtime.InferenceSession.create(model.graphPath, options), model);
  }

  async embed(text: string): Promise<Float32Array> {
    const outputs = await this.#run(this.#model.lowerCase ? text.toLowerCase() : text);
    const output = outputs.sentence_embedding ?? outputs.last_hidden_state ?? outputs.token_embeddings;
    if (!output) throw new Error("it is not an embedding model");
    const values = output.data as Float32Array;
    return normalised(output.dims.length === 2 ? values : pool(values, output.dims[2], this.#model.pooling));
  }

  async score(question: string, passage: string): Promise<number> {
    const { logits } = await this.#run(question, passage);
    if (logits?.size !== 1) throw new Error("it is not a cross-encoder with one score");
    return Number(logits.data[0]);
  }

  #run(text: string, pair?: string): Promise<Runtime.InferenceSession.ReturnType> {
    const { maxTokens } = this.#model;
    const encoding = this.#tokenizer.encode(text, { text_pair: pair, return_token_type_ids: true });
    // The last token closes the text, and stays.
    const cut = (all: number[]): number[] => all.toSpliced(maxTokens - 1, Math.max(0, all.length - maxTokens));
    const ids = cut(encoding.ids);
    const inputs: Record<string, number[]> = {
      input_ids: ids,
      token_type_ids: encoding.token_type_ids ? cut(encoding.token_type_ids) : ids.map(() => 0),
      attention_mask: ids.map(() => 1),
      position_ids: ids.map((_, i) => i),
    };
    const tensorOf = (name: string): Runtime.Tensor =>
      new this.#runtime.Tensor("int64", BigInt64Array.from(inputs[name] ?? [], BigInt), [1, ids.length]);
    return this.#session.run(Object.fromEntries(this.#session.inputNames.map((name) => [name, tensorOf(name)])));
  }
}

/** One vector of those of all tokens. Its length does not matter, so a sum serves for the mean. */
function pool(states: Float32Array, size: number, pooling: LocalModel["pooling"]): Float32Array {
  if (pooling === "last") return states.slice(-size);
  const vector = states.slice(0, size);
  for (let start = size; start < states.length && pooling !== "cls"; start += size) {
    if (pooling === "mean") for (let i = 0; i < size; i++) vector[i] += states[start + i];
    else for (let i = 0; i < size; i++) vector[i] = Math.max(vector[i], states[start + i]);
  }
  return vector;
}
