// Finds the tokens that may fold to some forms, without tokenising the rest. src/analysis/sieve.ts is its host.
import { ANY_UNIT, LEAD_UNITS, LEADS, MAX_SIEVED_LENGTH } from "../../src/analysis/sieve-layout";
import { APOSTROPHE, DOT, SPACE } from "../base/ascii";
import { Span } from "../base/memory";
import { Text } from "../base/text";
import { isWordUnit } from "../base/unicode";
import { Token, Tokenizer } from "./tokenize";

/** Returns the tokens that pass the sieve. Their positions mean nothing. */
export function findTokens(text: Text, sieve: Span): Span {
  const tokenizer = new Tokenizer();
  for (let at = nextLead(text, 0, sieve); at < text.length; ) {
    let start = at;
    while (start > 0 && text[start - 1] !== SPACE) start--;
    const end = text.find(SPACE, at);
    tokenizer.addRange(text, start, end);
    at = nextLead(text, end + 1, sieve);
  }
  const tokens = tokenizer.tokens;
  let kept = 0;
  for (let i = 0; i < tokens.length; i++)
    if (passes(tokenizer.tokenAt(i), text, sieve.start)) tokens[kept++] = tokens[i];
  tokens.length = kept;
  return tokens.span();
}

/** The first index from `from` on at which a lead starts, or at which the text is not ASCII and may fold to anything. */
function nextLead(text: Text, from: i32, sieve: Span): i32 {
  for (let at = from; at < text.length; at += 8) {
    const first = v128.load(text.start + 2 * at);
    const second = v128.load(text.start + 2 * at, 2);
    const third = v128.load(text.start + 2 * at, 4);
    let found = i16x8.gt_u(first, i16x8.splat(0x7f));
    for (let lead = sieve.start + 4 * LEADS; lead < sieve.end; lead += 4 * LEAD_UNITS) {
      const fitsThird = v128.or(fits(third, load<i32>(lead, 8)), mayBeDropped(third));
      const fitsRest = v128.or(v128.and(fits(second, load<i32>(lead, 4)), fitsThird), mayBeDropped(second));
      found = v128.or(found, v128.and(fits(first, load<i32>(lead)), fitsRest));
    }
    if (v128.any_true(found)) return at + ctz(i16x8.bitmask(found));
  }
  return text.length;
}

function fits(units: v128, wanted: i32): v128 {
  if (wanted === ANY_UNIT) return i16x8.splat(-1);
  return i16x8.eq(v128.or(units, i16x8.splat(0x20)), i16x8.splat(i16(wanted)));
}

/** Folding may leave out an apostrophe, a comma, a hyphen or a dot, which lie near each other in ASCII. */
function mayBeDropped(units: v128): v128 {
  return i16x8.le_u(i16x8.sub(units, i16x8.splat(i16(APOSTROPHE))), i16x8.splat(i16(DOT - APOSTROPHE)));
}

function passes(token: Token, text: Text, lengthsByInitial: usize): bool {
  const initial = text[token.start];
  if (initial >= 0x80) return true;
  const lengths = load<u32>(lengthsByInitial + 4 * (initial | 0x20));
  if ((lengths >> min(token.end - token.start, MAX_SIEVED_LENGTH)) & 1) return true;
  // Only an ASCII name is sure to be as long as its form.
  for (let at = token.start; at < token.end; at++) if (!isWordUnit(text[at])) return true;
  return false;
}
