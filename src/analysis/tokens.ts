import { fold } from "./fold.ts";
import { type TokenKind, tokenize } from "./tokenize.ts";

export interface Token {
  kind: TokenKind;
  text: string;
  form: string;
  start: number;
  end: number;
  position: number;
}

/** The tokens of a short text, such as a query or a snippet, as objects. */
export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  tokenize(text, 0, (start, end, position, kind) => {
    const slice = text.slice(start, end);
    tokens.push({ kind, text: slice, form: fold(slice), start, end, position });
  });
  return tokens;
}

export function takesPosition({ kind }: Token): boolean {
  return kind === "word" || kind === "character";
}

/** The folded form at each position. */
export function formsOf(text: string): string[] {
  return tokensOf(text)
    .filter(takesPosition)
    .map(({ form }) => form);
}
