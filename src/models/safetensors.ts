import { closeSync, fstatSync, openSync, readSync } from "node:fs";

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [start: number, end: number];
}

export interface FloatTensor {
  shape: number[];
  values: Float32Array;
}

/** A file of weights: the length of a JSON header, the header, and the tensors' bytes. */
export class Safetensors {
  readonly #file: number;
  readonly #entries: Record<string, Entry>;
  readonly #dataStart: number;

  constructor(path: string) {
    this.#file = openSync(path, "r");
    try {
      this.#dataStart = 8 + Number(this.#read(0, 8).readBigUInt64LE());
      this.#entries = JSON.parse(this.#read(8, this.#dataStart).toString());
    } catch (error) {
      this.close();
      throw error;
    }
  }

  has(name: string): boolean {
    return name in this.#entries;
  }

  tensor(name: string): FloatTensor {
    if (!this.has(name)) throw new Error(`its weights lack ${name}`);
    const {
      dtype,
      shape,
      data_offsets: [start, end],
    } = this.#entries[name];
    const { buffer } = this.#read(this.#dataStart + start, this.#dataStart + end);
    if (dtype === "F32") return { shape, values: new Float32Array(buffer) };
    if (dtype === "F16") return { shape, values: Float32Array.from(new Uint16Array(buffer), fromHalf) };
    throw new Error(`its weights are of the type ${dtype}, and not F32 or F16`);
  }

  close(): void {
    closeSync(this.#file);
  }

  #read(start: number, end: number): Buffer {
    if (end > fstatSync(this.#file).size) throw new Error("its file of weights is cut short, or is none");
    const bytes = Buffer.alloc(end - start);
    readSync(this.#file, bytes, { position: start });
    return bytes;
  }
}

/** IEEE 754 binary16 has a sign, 5 bits of exponent and 10 of fraction. */
function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}
