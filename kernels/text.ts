// The kernel for text that is no web page: it tokenises, stems, compresses, and packs and unpacks blocks.
import { Tokenizer } from "./analysis/tokenize";
import { Span } from "./base/memory";
import { Text } from "./base/text";

export { englishStem } from "./analysis/english-stem";
export { findTokens } from "./analysis/sieve";
export { compress, decompress } from "./base/lz4";
export { readChunk } from "./document/chunks";
export * from "./document/packing";

/** The position after the last word that was tokenised. */
export let endPosition = 0;

export function tokenize(text: Text, firstPosition: i32): Span {
  const tokenizer = new Tokenizer();
  tokenizer.run(text, firstPosition);
  endPosition = tokenizer.position;
  return tokenizer.tokens.span();
}
