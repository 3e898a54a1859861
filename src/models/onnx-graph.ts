// Writes a model in ONNX's format. The numbers of the fields and types are those of onnx.proto.

import { packVarints } from "../base/bytes.ts";

export const FLOAT = 1;
const INT8 = 3;
const INT32 = 6;
const INT64 = 7;
const ATTRIBUTE_TYPES = { float: 1, int: 2 };
const IR_VERSION = 8;
/** By domain. The second has ONNX Runtime's fused operators. */
const OPERATOR_SETS = { "": 17, "com.microsoft": 1 };

type Message = Uint8Array[];

function integer(field: number, value: number): Message {
  return [packVarints([field << 3, value])];
}

function float(field: number, value: number): Message {
  return [packVarints([(field << 3) | 5]), new Uint8Array(Float32Array.of(value).buffer)];
}

function nested(field: number, ...parts: Message[]): Message {
  const pieces = parts.flat();
  return [packVarints([(field << 3) | 2, pieces.reduce((sum, { length }) => sum + length, 0)]), ...pieces];
}

function text(field: number, value: string): Message {
  return nested(field, [Buffer.from(value)]);
}

function valueInfo(field: number, name: string, type: number): Message {
  return nested(field, text(1, name), nested(2, nested(1, integer(1, type))));
}

/** Each method adds a value to the graph, and returns its name. */
export class OnnxGraphBuilder {
  readonly #parts: Message[] = [text(2, "model")];

  integerInput(name: string): string {
    this.#parts.push(valueInfo(11, name, INT64));
    return name;
  }

  constant(shape: readonly number[], values: Float32Array | Int8Array | Int32Array): string {
    const name = `v${this.#parts.length}`;
    const type = values instanceof Float32Array ? FLOAT : values instanceof Int8Array ? INT8 : INT32;
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const dimensions = shape.map((size) => integer(1, size));
    this.#parts.push(nested(5, ...dimensions, integer(2, type), text(8, name), nested(9, [bytes])));
    return name;
  }

  /** `operator` may have its domain in front. An input that is "" is left out. */
  node(operator: string, inputs: readonly string[], attributes: Record<string, number> = {}, name?: string): string {
    const output = name ?? `v${this.#parts.length}`;
    const dot = operator.lastIndexOf(".");
    const written = Object.entries(attributes).map(([key, value]) =>
      Number.isInteger(value)
        ? nested(5, text(1, key), integer(3, value), integer(20, ATTRIBUTE_TYPES.int))
        : nested(5, text(1, key), float(2, value), integer(20, ATTRIBUTE_TYPES.float)),
    );
    const names = [...inputs.map((input) => text(1, input)), text(2, output), text(4, operator.slice(dot + 1))];
    this.#parts.push(nested(1, ...names, ...written, text(7, operator.slice(0, Math.max(0, dot)))));
    return output;
  }

  /** The pieces of the file, in which `value` is the output called `name`. */
  finish(value: string, name: string): Uint8Array[] {
    this.node("Identity", [value], {}, name);
    const sets = Object.entries(OPERATOR_SETS).map(([domain, version]) =>
      nested(8, text(1, domain), integer(2, version)),
    );
    return [integer(1, IR_VERSION), ...sets, nested(7, ...this.#parts, valueInfo(12, name, FLOAT))].flat();
  }
}
