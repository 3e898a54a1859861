import { instructionsFor } from "./instructions.ts";

const PAGE_BYTES = 2 ** 16;

/** A kernel as JavaScript, which scripts/translate-kernel.js makes. */
export interface TranslatedKernel {
  /** The first size of its memory. */
  pages: number;
  instantiate(imports: object): object;
}

/** A translated kernel grows its memory by putting a larger buffer here. */
class Memory {
  view: DataView<ArrayBuffer>;

  constructor(pages: number) {
    this.view = new DataView(new ArrayBuffer(pages * PAGE_BYTES));
  }

  get buffer(): ArrayBuffer {
    return this.view.buffer;
  }

  set buffer(grown: ArrayBuffer) {
    // WebAssembly detaches the old buffer, and that is how a host learns that its views are out of date.
    structuredClone(this.buffer, { transfer: [this.buffer] });
    this.view = new DataView(grown);
  }
}

/** Returns the exports of a new instance. `host` has the functions that the kernel imports. */
export function instantiateTranslated({ pages, instantiate }: TranslatedKernel, host: object = {}): object {
  const memory = new Memory(pages);
  const imported = { ...host, memory, "Math.pow": Math.pow };
  const instructions = instructionsFor(memory);
  return instantiate(new Proxy({}, { get: (_, module) => (module === "instructions" ? instructions : imported) }));
}
