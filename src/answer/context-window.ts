// Ollama drops the start of a prompt that is too long, and its reply does not say so. Its OpenAI API has no way to ask
// for more room. So prompts are kept short, and the count in `usage` is compared with what was sent.

/** Ollama's default context of 4,096 tokens, less room for the answer and the chat template. */
export const MAX_PROMPT_TOKENS = 3500;

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const LEAST_CONTEXT = 512;
/** Besides half of the context, Ollama keeps the prompt's first four or five tokens, of which half count extra. */
const KEPT_TOKENS = [2, 3];

/** Each model has its own tokeniser, so this errs high: a token for five letters or one sign, and 1.5 for a CJK character. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece, word] of text.matchAll(/([a-z]+)|[^ ]| {2,}/giu))
    tokens += word ? Math.ceil(word.length / 5) : Math.max(1, (Buffer.byteLength(piece) * 2) / 3 - 0.5);
  return Math.ceil(tokens);
}

/** No token spans two words, and few span more than two or three characters of a script without spaces. */
function leastTokensIn(text: string): number {
  return (text.match(/\S+/g)?.length ?? 0) + (text.match(UNSPACED)?.length ?? 0) / 3;
}

const isContextSize = (tokens: number): boolean => tokens >= LEAST_CONTEXT && Number.isInteger(Math.log2(tokens));

/**
 * Whether a server that counted `tokens` in this prompt has cut it. A slight cut shows only in the count being just what
 * Ollama cuts to: the whole context or one token less in older versions, and half of it in newer ones.
 */
export function wasTruncated(prompt: string, tokens: number): boolean {
  // Some gateways report 0 for what they do not count.
  if (tokens <= 0) return false;
  const estimate = estimateTokens(prompt);
  return (
    tokens < leastTokensIn(prompt) ||
    (estimate > tokens && (isContextSize(tokens) || isContextSize(tokens + 1))) ||
    KEPT_TOKENS.some((kept) => isContextSize(tokens - kept) && estimate > 1.5 * tokens)
  );
}
