// src/analysis/tokenize.ts describes a sieve.
import { MAX_SIEVED_LENGTH } from "../../src/analysis/token-kinds";
import { Text } from "../base/text";
import { isWordUnit } from "../base/unicode";
import { Token, Tokenizer } from "./tokenize";

/** Drops the tokens that cannot fold to any of the sieve's forms. */
export function sift(tokenizer: Tokenizer, text: Text, sieve: usize): void {
  const tokens = tokenizer.tokens;
  let kept = 0;
  for (let i = 0; i < tokens.length; i++) if (passes(tokenizer.tokenAt(i), text, sieve)) tokens[kept++] = tokens[i];
  tokens.length = kept;
}

function passes(token: Token, text: Text, sieve: usize): bool {
  const initial = text[token.start];
  if (initial >= 0x80) return true;
  const lengths = load<u32>(sieve + 4 * (initial | 0x20));
  if (lengths === 0) return false;
  if ((lengths >> min(token.end - token.start, MAX_SIEVED_LENGTH)) & 1) return true;
  // Only an ASCII name is sure to be as long as its form.
  for (let at = token.start; at < token.end; at++) if (!isWordUnit(text[at])) return true;
  return false;
}
