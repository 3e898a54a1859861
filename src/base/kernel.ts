import {
  ALPHABETIC,
  CLOSING,
  COMBINING,
  CONNECTING,
  CONTROL,
  KNOWN,
  LOWER_CASE_SHIFT,
  NUMERIC,
  OPENING,
  WHITE_SPACE,
} from "./character-properties.ts";

/** Of an object in a kernel's memory. 0 stands for null. */
export type Address = number;

/** A `Text` or a `Span` is two addresses: of its first byte, and after its last. */
export interface KernelExports {
  readonly memory: { readonly buffer: ArrayBuffer };
  /** Returns a span. */
  allocate(size: number): Address;
  reset(): void;
}

/** A loop is quicker than a call into Node for so few units. */
const SHORT_TEXT = 40;

const PROPERTIES: readonly [RegExp, number][] = [
  [/\s/, WHITE_SPACE],
  [/\p{Cc}/u, CONTROL],
  [/\p{L}/u, ALPHABETIC],
  [/\p{N}/u, NUMERIC],
  [/\p{M}/u, COMBINING],
  [/[\p{Ps}\p{Pi}]/u, OPENING],
  [/[\p{Pe}\p{Pf}]/u, CLOSING],
  [/_/, CONNECTING],
];

function lookUpProperties(point: number): number {
  const character = String.fromCodePoint(point);
  const lowerCase = character.toLowerCase().charCodeAt(0) << LOWER_CASE_SHIFT;
  return PROPERTIES.reduce((all, [pattern, bit]) => (pattern.test(character) ? all | bit : all), KNOWN | lowerCase);
}

/** An instance of one of the WebAssembly modules in `kernels/`, and the means to pass text and bytes to it and back. */
export class Kernel<Exports extends KernelExports = KernelExports> {
  readonly #instantiate: () => Exports;
  readonly #maxKeptBytes: number;
  #exports: Exports | undefined;
  #bytes = Buffer.alloc(0);
  #units = new Uint16Array();
  #ints = new Int32Array();

  /** Memory never shrinks, so an instance that has grown past `maxKeptBytes` is given up after its job. */
  constructor(instantiate: (host: object) => unknown, host: object, maxKeptBytes = 2 ** 26) {
    this.#instantiate = () => instantiate({ seed: Math.random, lookUpProperties, ...host }) as Exports;
    this.#maxKeptBytes = maxKeptBytes;
  }

  get exports(): Exports {
    this.#exports ??= this.#instantiate();
    return this.#exports;
  }

  /** The memory as 32-bit integers. A call into the kernel may grow it, which empties this view. */
  get ints(): Int32Array {
    if (this.#ints.length === 0) this.#makeViews();
    return this.#ints;
  }

  /** Starts a job. Every address of the last one is void. */
  begin(): Exports {
    this.trim(this.#maxKeptBytes);
    this.exports.reset();
    return this.exports;
  }

  /** Does a whole job, whose addresses are not needed afterwards. */
  run<Result>(job: (exports: Exports) => Result): Result {
    try {
      return job(this.begin());
    } catch (error) {
      this.#discard();
      throw error;
    } finally {
      this.trim(this.#maxKeptBytes);
    }
  }

  /** Between jobs, gives up an instance that has grown past `maxBytes`. */
  trim(maxBytes: number): void {
    if (this.#exports && this.ints.byteLength > maxBytes) this.#discard();
  }

  /** The 32-bit field with this index. */
  field(object: Address, index: number): number {
    return this.ints[(object >> 2) + index];
  }

  text(text: Address): string {
    return this.textBetween(this.field(text, 0), this.field(text, 1));
  }

  textBetween(start: Address, end: Address): string {
    if (this.#ints.length === 0) this.#makeViews();
    return start === end ? "" : this.#bytes.toString("utf16le", start, end);
  }

  utf8(span: Address): string {
    const start = this.field(span, 0);
    return this.#bytes.toString("utf8", start, this.field(span, 1));
  }

  /** The span's bytes where they lie. */
  view(span: Address): Uint8Array {
    const start = this.field(span, 0);
    return this.#bytes.subarray(start, this.field(span, 1));
  }

  /** A small copy lies in Node's pool, which is much quicker than a buffer of its own. */
  copyOf(span: Address): Uint8Array {
    return Buffer.from(this.view(span));
  }

  copyBetween(start: Address, end: Address): Uint8Array {
    return new Uint8Array(this.ints.buffer.slice(start, end));
  }

  /** A span of 32-bit integers, where they lie. */
  intsIn(span: Address): Int32Array {
    return this.ints.subarray(this.field(span, 0) >> 2, this.field(span, 1) >> 2);
  }

  putText(text: string): Address {
    const span = this.exports.allocate(2 * text.length);
    const start = this.field(span, 0);
    if (text.length > SHORT_TEXT) this.#bytes.write(text, start, "utf16le");
    else for (let i = 0; i < text.length; i++) this.#units[(start >> 1) + i] = text.charCodeAt(i);
    return span;
  }

  putBytes(bytes: ArrayBufferView): Address {
    const span = this.exports.allocate(bytes.byteLength);
    const start = this.field(span, 0);
    const source =
      bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.#bytes.set(source, start);
    return span;
  }

  putInts(values: Int32Array): Address {
    const span = this.exports.allocate(values.byteLength);
    const start = this.field(span, 0);
    this.#ints.set(values, start >> 2);
    return span;
  }

  /** For a host: a function of text as one of its address. */
  rule(judge: (text: string) => number | boolean): (text: Address) => number {
    return (text) => Number(judge(this.text(text)));
  }

  /** The same for a function that gives text. */
  rewriting(rewrite: (text: string) => string): (text: Address) => Address {
    return (text) => this.putText(rewrite(this.text(text)));
  }

  #makeViews(): void {
    const { buffer } = this.exports.memory;
    [this.#bytes, this.#units, this.#ints] = [Buffer.from(buffer), new Uint16Array(buffer), new Int32Array(buffer)];
  }

  #discard(): void {
    this.#exports = undefined;
    [this.#bytes, this.#units, this.#ints] = [Buffer.alloc(0), new Uint16Array(), new Int32Array()];
  }
}
