// Most small models are published as the weights of a BERT. This makes an ONNX graph of them, with weights of one byte.

import { FLOAT, OnnxGraphBuilder } from "./onnx-graph.ts";
import { type FloatTensor, Safetensors } from "./safetensors.ts";

/** As much of `config.json` as is read. */
export interface ModelConfig {
  _name_or_path?: string;
  model_type?: string;
  hidden_act?: string;
  position_embedding_type?: string;
  max_position_embeddings?: number;
  vocab_size?: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  layer_norm_eps?: number;
}

/** Rises with every change to the graph, as graphs are cached. */
export const GRAPH_VERSION = 1;
/** Without VNNI, x86 adds two products in 16 bits, which weights of 8 bits would overflow. */
const MAX_WEIGHT = 63;
const MAX_EMBEDDING = 127;

export function isPlainBert({ model_type, hidden_act, position_embedding_type = "absolute" }: ModelConfig): boolean {
  return model_type === "bert" && hidden_act === "gelu" && position_embedding_type === "absolute";
}

/** The graph reads one text, with no padding. With a classifier's head it gives `logits`, and else `last_hidden_state`. */
export function bertGraph(weightsPath: string, config: ModelConfig): Uint8Array[] {
  const weights = new Safetensors(weightsPath);
  try {
    return new BertGraphBuilder(weights, config).build();
  } finally {
    weights.close();
  }
}

class BertGraphBuilder {
  readonly #graph = new OnnxGraphBuilder();
  readonly #weights: Safetensors;
  readonly #config: ModelConfig;

  constructor(weights: Safetensors, config: ModelConfig) {
    this.#weights = weights;
    this.#config = config;
  }

  build(): Uint8Array[] {
    const graph = this.#graph;
    const [words, types, positions] = [
      this.#lookUp("embeddings.word_embeddings", "input_ids"),
      this.#lookUp("embeddings.token_type_embeddings", "token_type_ids"),
      this.#lookUp("embeddings.position_embeddings", "position_ids"),
    ];
    let state = this.#addAndNormalise("embeddings", graph.node("Add", [words, types]), positions);
    for (let i = 0; i < this.#config.num_hidden_layers; i++) state = this.#layer(`encoder.layer.${i}`, state);
    if (!this.#weights.has("classifier.weight")) return graph.finish(state, "last_hidden_state");
    const exact = (name: string, input: string): string =>
      graph.node("Gemm", [input, this.#floats(`${name}.weight`), this.#floats(`${name}.bias`)], { transB: 1 });
    const first = graph.node("Gather", [state, graph.constant([], Int32Array.of(0))], { axis: 1 });
    return graph.finish(exact("classifier", graph.node("Tanh", [exact("pooler.dense", first)])), "logits");
  }

  #layer(name: string, input: string): string {
    const graph = this.#graph;
    const projections = ["query", "key", "value"].map((part) => this.#linear(`${name}.attention.self.${part}`, input));
    const heads = graph.node("com.microsoft.MultiHeadAttention", projections, {
      num_heads: this.#config.num_attention_heads,
    });
    const attended = this.#addAndNormalise(
      `${name}.attention.output`,
      this.#linear(`${name}.attention.output.dense`, heads),
      input,
    );
    const expanded = graph.node("com.microsoft.Gelu", [this.#linear(`${name}.intermediate.dense`, attended)]);
    return this.#addAndNormalise(`${name}.output`, this.#linear(`${name}.output.dense`, expanded), attended);
  }

  #lookUp(name: string, input: string): string {
    const graph = this.#graph;
    const table = this.#tensor(`${name}.weight`);
    const { bytes, scales } = quantiseRows(table, MAX_EMBEDDING, false);
    const ids = graph.integerInput(input);
    const rows = graph.node("Cast", [graph.node("Gather", [graph.constant(table.shape, bytes), ids])], { to: FLOAT });
    return graph.node("Mul", [rows, graph.node("Gather", [graph.constant([scales.length, 1], scales), ids])]);
  }

  #linear(name: string, input: string): string {
    const graph = this.#graph;
    const matrix = this.#tensor(`${name}.weight`);
    const { bytes, scales } = quantiseRows(matrix, MAX_WEIGHT, true);
    const weights = [graph.constant(matrix.shape.toReversed(), bytes), graph.constant([scales.length], scales)];
    return graph.node("com.microsoft.DynamicQuantizeMatMul", [input, ...weights, "", this.#floats(`${name}.bias`)]);
  }

  #addAndNormalise(name: string, input: string, skip: string): string {
    const inputs = [input, skip, this.#floats(`${name}.LayerNorm.weight`), this.#floats(`${name}.LayerNorm.bias`)];
    return this.#graph.node("com.microsoft.SkipLayerNormalization", inputs, {
      epsilon: this.#config.layer_norm_eps ?? 1e-12,
    });
  }

  #floats(name: string): string {
    const { shape, values } = this.#tensor(name);
    return this.#graph.constant(shape, values);
  }

  /** A model with a head has its BERT's names under `bert`. */
  #tensor(name: string): FloatTensor {
    return this.#weights.tensor(this.#weights.has(`bert.${name}`) ? `bert.${name}` : name);
  }
}

/** Each row gets a scale of its own, at which its largest value is `limit`. */
function quantiseRows(
  { shape: [rows, columns], values }: FloatTensor,
  limit: number,
  isTransposed: boolean,
): { bytes: Int8Array; scales: Float32Array } {
  const [bytes, scales] = [new Int8Array(values.length), new Float32Array(rows)];
  const [rowStride, columnStride] = isTransposed ? [1, rows] : [columns, 1];
  for (let row = 0; row < rows; row++) {
    const own = values.subarray(row * columns, (row + 1) * columns);
    let largest = 0;
    for (let i = 0; i < columns; i++) largest = Math.max(largest, Math.abs(own[i]));
    const scale = largest / limit || 1;
    scales[row] = scale;
    for (let i = 0; i < columns; i++) bytes[row * rowStride + i * columnStride] = Math.round(own[i] / scale);
  }
  return { bytes, scales };
}
