import type { Address } from "../base/kernel.ts";
import { textKernel } from "./kernel.ts";

/**
 * Only a `word` or a `character` takes a position. The other kinds lie over them, at the position of their first one:
 *
 *     Basket.addFruit_now   word       Basket (0)  addFruit (1)  now (2)
 *                           part       add (1)  Fruit (1)
 *                           name       addFruit_now (1)
 *                           compound   Basket.addFruit_now (0)
 *     新幹線                 character  新 (0)  幹 (1)  線 (2)
 *                           pair       新幹 (0)  幹線 (1)
 *     ->> --all a:=b        word       all (0)  a (1)  b (2)
 *                           operator   ->> (0)
 *                           signed     --all (0)
 *                           infix      := (2)
 *
 * Positions never depend on letter case, so "postgresql server" finds the phrase "PostgreSQL server".
 */
export type TokenKind = (typeof KINDS)[number];

/** In the order of their numbers in token-kinds.ts. */
const KINDS = ["word", "part", "name", "compound", "character", "pair", "operator", "infix", "signed"] as const;
const TOKEN_FIELDS = 4;

/** Receives each token as a UTF-16 range. A token comes after those it is made of, except that parts come last. */
export type TokenSink = (start: number, end: number, position: number, kind: TokenKind) => void;

/** Splits `text`, numbering its words from `firstPosition`. Returns the position after the last. */
export function tokenize(text: string, firstPosition: number, sink: TokenSink): number {
  const exports = textKernel.begin();
  const found = exports.tokenize(textKernel.putText(text), firstPosition);
  const end = exports.endPosition.value;
  emitTokens(found, sink);
  return end;
}

/** `span` holds tokens in the text kernel. */
export function emitTokens(span: Address, sink: TokenSink): void {
  const { ints } = textKernel;
  // Copied, as the sink may use the kernel too.
  const tokens: number[] = [];
  for (let at = ints[span >> 2] >> 2, last = ints[(span >> 2) + 1] >> 2; at < last; at++) tokens.push(ints[at]);
  for (let at = 0; at < tokens.length; at += TOKEN_FIELDS)
    sink(tokens[at], tokens[at + 1], tokens[at + 2], KINDS[tokens[at + 3]]);
}
