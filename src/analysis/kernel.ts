import instantiate from "#kernels/text";
import { type Address, Kernel, type KernelExports } from "../base/kernel.ts";
import { classOf } from "./characters.ts";

/** Those of kernels/document/packing.ts. A `blocks` or `hashes` is a list. */
export interface PackingExports extends KernelExports {
  decodeUtf8(bytes: Address): Address;
  newBlocks(): Address;
  addBlock(blocks: Address): Address;
  spanOf(list: Address): Address;
  writeChunks(blocks: Address): Address;
  summarise(blocks: Address, description: Address): Address;
  languageSample(title: Address, blocks: Address): Address;
  stableWords(title: Address, blocks: Address): Address;
  unlinkedLengthOf(blocks: Address): number;
  wordHashesOf(title: Address, blocks: Address, limit: number): Address;
  shinglesOf(hashes: Address): Address;
}

/** Those of kernels/text.ts. */
export interface TextExports extends PackingExports {
  readonly endPosition: { readonly value: number };
  tokenize(text: Address, firstPosition: number): Address;
  findTokens(text: Address, sieve: Address): Address;
  englishStem(word: Address): Address;
  compress(plain: Address): Address;
  decompress(frame: Address): Address;
  readChunk(plain: Address, firstIndex: number, blocks: Address): void;
}

/** What the tokeniser asks of its host, in any kernel that has it. */
export function tokenizerHost(textAt: (text: Address) => string): object {
  return {
    lookUpClass: classOf,
    mayBeEmoji: (unit: number) => /[^#*\P{Emoji}]/u.test(String.fromCharCode(unit)),
    // These follow a thousands separator. In India all groups but the last have two digits.
    startsWithDigitGroups: (text: Address) => /^(?:\p{Nd}{2},){0,4}\p{Nd}{3}(?!\p{Nd})/u.test(textAt(text)),
  };
}

export function newTextKernel(): Kernel<TextExports> {
  const kernel: Kernel<TextExports> = new Kernel(
    instantiate,
    tokenizerHost((text) => kernel.text(text)),
  );
  return kernel;
}

/** For jobs that end before the next starts. */
export const textKernel = newTextKernel();
