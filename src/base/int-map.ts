const FIRST_BITS = 6;
/** 2^32 divided by the golden ratio, for Knuth's multiplicative hashing. */
const GOLDEN = 0x9e3779b1 | 0;

/** A map between 32-bit integers, in one array. A missing key has the value 0, which cannot be stored. */
export class IntMap {
  /** A slot is two integers: a key and its value. */
  #slots = new Int32Array(2 << FIRST_BITS);
  #bits = FIRST_BITS;
  size = 0;

  get(key: number): number {
    return this.#slots[this.#slotOf(key) + 1];
  }

  set(key: number, value: number): void {
    const slot = this.#slotOf(key);
    if (this.#slots[slot + 1] === 0) this.size++;
    this.#slots[slot] = key;
    this.#slots[slot + 1] = value;
    if (4 * this.size > this.#slots.length) this.#grow();
  }

  #slotOf(key: number): number {
    const slots = this.#slots;
    let slot = 2 * (Math.imul(key, GOLDEN) >>> (32 - this.#bits));
    while (slots[slot + 1] !== 0 && slots[slot] !== key) slot = (slot + 2) & (slots.length - 1);
    return slot;
  }

  #grow(): void {
    const old = this.#slots;
    [this.#slots, this.size] = [new Int32Array(2 << ++this.#bits), 0];
    for (let slot = 0; slot < old.length; slot += 2) if (old[slot + 1] !== 0) this.set(old[slot], old[slot + 1]);
  }
}
