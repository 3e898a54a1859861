import { hashStep, scramble } from "./hash.ts";
import { IntList } from "./int-list.ts";

/** Counts triples of integers, at some 24 bytes for each distinct one. They are numbered in the order that they came. */
export class IntTripleCounter {
  readonly firsts = new IntList();
  readonly seconds = new IntList();
  readonly thirds = new IntList();
  readonly counts = new IntList();
  /** Each holds a triple's number plus 1. */
  #slots = new Int32Array(1024);

  add(first: number, second: number, third: number): void {
    const slot = this.#slotOf(first, second, third);
    if (this.#slots[slot] > 0) {
      this.counts.values[this.#slots[slot] - 1]++;
      return;
    }
    this.firsts.push(first);
    this.seconds.push(second);
    this.thirds.push(third);
    this.counts.push(1);
    this.#slots[slot] = this.counts.length;
    if (2 * this.counts.length > this.#slots.length) this.#grow();
  }

  get(first: number, second: number, third: number): number {
    const number = this.#slots[this.#slotOf(first, second, third)];
    return number > 0 ? this.counts.values[number - 1] : 0;
  }

  #slotOf(first: number, second: number, third: number): number {
    const mask = this.#slots.length - 1;
    for (let slot = scramble(hashStep(hashStep(scramble(first), second), third)) & mask; ; slot = (slot + 1) & mask) {
      const i = this.#slots[slot] - 1;
      if (
        i < 0 ||
        (this.firsts.values[i] === first && this.seconds.values[i] === second && this.thirds.values[i] === third)
      )
        return slot;
    }
  }

  #grow(): void {
    this.#slots = new Int32Array(2 * this.#slots.length);
    for (let i = 0; i < this.counts.length; i++)
      this.#slots[this.#slotOf(this.firsts.values[i], this.seconds.values[i], this.thirds.values[i])] = i + 1;
  }
}
