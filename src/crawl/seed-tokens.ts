import { digestOf } from "../extract/packed-document.ts";

const SECRET_PARAMETER = /^[^=]*(?:token|secret|password|passwd|signature|credential|api[_-]?key|access[_-]?key)=./i;
/** These names also stand for ordinary things, so the value must look random. */
const LIKELY_SECRET_PARAMETER = /^(?:[^=]*[_-])?(?:key|code|sig|auth|jwt|pass|pwd)=(?=.*\d).{12,}/i;
const PARAMETER = /(?<=[?&])[^&]+/g;

/** The parameters of a URL's query that hold a token, each as `name=value`. */
export function tokensIn(url: string): string[] {
  return (url.match(PARAMETER) ?? []).filter(
    (pair) => SECRET_PARAMETER.test(pair) || LIKELY_SECRET_PARAMETER.test(pair),
  );
}

/** Keeps the tokens in seeds out of the URLs that searchers see. A URL is stored masked, and requested as it was. */
export class SeedTokens {
  readonly #masks = new Map<string, string>();
  readonly #tokens = new Map<string, string>();

  constructor(seeds: readonly string[]) {
    for (const token of seeds.flatMap(tokensIn)) {
      // The hash keeps apart two URLs that differ only in their tokens.
      const mask = `${token.split("=", 1)[0]}=hidden-${digestOf(token).slice(0, 6)}`;
      this.#masks.set(token, mask);
      this.#tokens.set(mask, token);
    }
  }

  mask<Url extends string | null>(url: Url): Url {
    return (url && replaceParameters(url, this.#masks)) as Url;
  }

  reveal(url: string): string {
    return replaceParameters(url, this.#tokens);
  }
}

function replaceParameters(url: string, replacements: ReadonlyMap<string, string>): string {
  return replacements.size === 0 ? url : url.replace(PARAMETER, (pair) => replacements.get(pair) ?? pair);
}
