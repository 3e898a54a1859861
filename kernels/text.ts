// The kernel for text that is no web page: it tokenises, compresses, and packs and unpacks blocks.
import { sift } from "./analysis/sieve";
import { Tokenizer } from "./analysis/tokenize";
import { Span } from "./base/memory";
import { Text } from "./base/text";

export { compress, decompress } from "./base/lz4";
export { readChunk } from "./document/chunks";
export * from "./document/packing";

/** The position after the last word that was tokenised. */
export let endPosition = 0;

/** With a `sieve`, only the tokens that pass it are returned. */
export function tokenize(text: Text, firstPosition: i32, sieve: Span | null): Span {
  const tokenizer = new Tokenizer();
  tokenizer.run(text, firstPosition);
  if (sieve) sift(tokenizer, text, sieve.start);
  endPosition = tokenizer.position;
  return tokenizer.tokens.span();
}
