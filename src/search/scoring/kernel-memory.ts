const PAGE_BYTES = 2 ** 16;
const ALIGNMENT = 16;
/** A kernel may load this many bytes past the last that it needs. */
const READ_AHEAD = 64;

/** Hands out a kernel's memory from the bottom up. To lower `top` is to free all above it. */
export class KernelMemory {
  top: number;
  // An allocation may grow the memory, and then replaces these views.
  bytes: Uint8Array;
  ints: Int32Array;
  floats: Float64Array;
  readonly #memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };

  constructor(memory: { readonly buffer: ArrayBuffer; grow(pages: number): number }, free: number) {
    this.#memory = memory;
    this.top = free;
    this.bytes = new Uint8Array(memory.buffer);
    this.ints = new Int32Array(memory.buffer);
    this.floats = new Float64Array(memory.buffer);
  }

  allocate(size: number): number {
    const address = (this.top + ALIGNMENT - 1) & -ALIGNMENT;
    this.top = address + size;
    if (this.top + READ_AHEAD > this.bytes.length) this.#grow();
    return address;
  }

  /** Returns the address of the copy. */
  copyIn({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
    const address = this.allocate(byteLength);
    this.bytes.set(new Uint8Array(buffer, byteOffset, byteLength), address);
    return address;
  }

  #grow(): void {
    const memory = this.#memory;
    // Growing is slow, and untouched pages cost nothing.
    memory.grow(Math.ceil((1.5 * this.top + READ_AHEAD - this.bytes.length) / PAGE_BYTES));
    this.bytes = new Uint8Array(memory.buffer);
    this.ints = new Int32Array(memory.buffer);
    this.floats = new Float64Array(memory.buffer);
  }
}
