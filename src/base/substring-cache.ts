import { HASH_SEED, hashStep, scramble } from "./hash.ts";

// A slot is four integers: the key's hash, its offset in the pool, its length, and its value's index plus 1.
const SLOT_SIZE = 4;
const FIRST_SLOTS = 256;

/** A cache whose keys are ranges of longer texts. It makes a string only of a key that it has not met. */
export class SubstringCache<Value> {
  readonly #create: (key: string) => Value;
  #values: Value[] = [];
  #slots = new Int32Array(FIRST_SLOTS * SLOT_SIZE);
  #pool = new Uint16Array(1024);
  #poolLength = 0;

  /** `create` gets a string of its own, and never a slice that would keep a whole page in memory. */
  constructor(create: (key: string) => Value) {
    this.#create = create;
  }

  get size(): number {
    return this.#values.length;
  }

  get(text: string, start: number, end: number): Value {
    let hash = HASH_SEED;
    for (let at = start; at < end; at++) hash = hashStep(hash, text.charCodeAt(at));
    hash = scramble(hash) | 0;
    const slots = this.#slots;
    const pool = this.#pool;
    const mask = slots.length - SLOT_SIZE;
    let slot = hash & mask;
    for (; slots[slot + 3] !== 0; slot = (slot + SLOT_SIZE) & mask) {
      if (slots[slot] !== hash || slots[slot + 2] !== end - start) continue;
      let at = start;
      for (let kept = slots[slot + 1]; at < end && pool[kept] === text.charCodeAt(at); kept++) at++;
      if (at === end) return this.#values[slots[slot + 3] - 1];
    }
    return this.#add(slot, hash, text.slice(start, end));
  }

  #add(slot: number, hash: number, key: string): Value {
    if (this.#poolLength + key.length > this.#pool.length) {
      const grown = new Uint16Array(2 * (this.#poolLength + key.length));
      grown.set(this.#pool);
      this.#pool = grown;
    }
    // V8 copies a short slice, and keeps a longer one as a view.
    const value = this.#create(key.length < 13 ? key : ` ${key}`.slice(1));
    const slots = this.#slots;
    slots[slot] = hash;
    slots[slot + 1] = this.#poolLength;
    slots[slot + 2] = key.length;
    slots[slot + 3] = this.#values.push(value);
    for (let i = 0; i < key.length; i++) this.#pool[this.#poolLength++] = key.charCodeAt(i);
    if (this.#values.length * 2 * SLOT_SIZE > slots.length) this.#grow();
    return value;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - SLOT_SIZE;
    for (let from = 0; from < old.length; from += SLOT_SIZE) {
      if (old[from + 3] === 0) continue;
      let slot = old[from] & mask;
      while (slots[slot + 3] !== 0) slot = (slot + SLOT_SIZE) & mask;
      for (let i = 0; i < SLOT_SIZE; i++) slots[slot + i] = old[from + i];
    }
    this.#slots = slots;
  }
}
