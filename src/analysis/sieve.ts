import { textKernel } from "./kernel.ts";
import { ANY_UNIT, LEAD_UNITS, LEADS, MAX_SIEVED_LENGTH } from "./sieve-layout.ts";
import { emitTokens, type TokenSink } from "./tokenize.ts";

const LOWER_CASE_BIT = 0x20;

/** Finds the tokens of a text that may fold to one of some forms. Only the words around a form's lead are tokenised. */
export class TokenSieve {
  readonly #ints: Int32Array;

  /** `prefixes` stand for all the forms that start with them. */
  constructor(forms: readonly string[], prefixes: readonly string[]) {
    // Only text that is not ASCII folds to a form that is not, and all such text passes.
    const isAscii = (form: string): boolean => form.charCodeAt(0) < 0x80;
    const leads = new Set([...forms, ...prefixes].filter(isAscii).map((form) => form.slice(0, LEAD_UNITS)));
    const ints = new Int32Array(LEADS + LEAD_UNITS * leads.size).fill(ANY_UNIT, LEADS);
    const initialOf = (form: string): number => form.charCodeAt(0) | LOWER_CASE_BIT;
    for (const form of forms.filter(isAscii)) ints[initialOf(form)] |= 1 << Math.min(form.length, MAX_SIEVED_LENGTH);
    for (const prefix of prefixes.filter(isAscii)) ints[initialOf(prefix)] = -1;
    for (const [i, lead] of [...leads].entries())
      for (let at = 0; at < lead.length; at++) ints[LEADS + LEAD_UNITS * i + at] = lead.charCodeAt(at) | LOWER_CASE_BIT;
    this.#ints = ints;
  }

  /** The positions that `sink` gets mean nothing. */
  findIn(text: string, sink: TokenSink): void {
    const { findTokens } = textKernel.begin();
    emitTokens(findTokens(textKernel.putText(text), textKernel.putInts(this.#ints)), sink);
  }
}
