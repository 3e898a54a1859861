import { entryOf } from "../../base/collections.ts";
import { contentHash } from "../../document/content-hash.ts";
import { hostnameOf } from "../../url/parts.ts";
import { enclosingScopeKeys, folderOf, scopeKey } from "../../url/scope.ts";
import type { ResolvedSource } from "../resolved-source.ts";

/** All the web sources of a database, whether they are being crawled or not. */
export class WebSources {
  readonly all: readonly ResolvedSource[];
  readonly tokens: SeedTokenMask;
  readonly #withCredentials = new Map<string, ResolvedSource[]>();
  /** By the key of their scope, the oldest first. */
  readonly #byScope = new Map<string, Set<ResolvedSource>>();
  readonly #scopeKeys = new Map<ResolvedSource, string | null>();

  constructor(all: readonly ResolvedSource[]) {
    this.all = all;
    this.tokens = new SeedTokenMask(all.map(({ source }) => source.seed));
    for (const resolved of all.toSorted(byAge)) {
      this.#file(resolved);
      if (resolved.credentials.areGiven)
        for (const hostname of namedHostsOf(resolved))
          entryOf(this.#withCredentials, hostname, () => []).push(resolved);
    }
  }

  /** To be called when a source's scope may have moved. */
  update(resolved: ResolvedSource): void {
    const [old, key] = [this.#scopeKeys.get(resolved), keyOf(resolved)];
    if (old === key) return;
    if (typeof old === "string") this.#byScope.get(old)?.delete(resolved);
    this.#file(resolved);
    if (key !== null) this.#byScope.set(key, new Set([...(this.#byScope.get(key) ?? [])].sort(byAge)));
  }

  /** The source whose options `url` is fetched with: the narrowest that covers it, or else `finder`. */
  narrowestFor(url: string, finder: ResolvedSource): ResolvedSource {
    if (this.all.length === 1) return finder;
    for (const key of enclosingScopeKeys(url)) {
      for (const other of this.#byScope.get(key) ?? []) {
        if ((other.crawlScope.narrowness - finder.crawlScope.narrowness || byAge(finder, other)) <= 0) return finder;
        if (other.crawlScope.covers(url)) return other;
      }
    }
    return finder;
  }

  areLoggedInAt(url: string): boolean {
    return this.#withCredentials.get(hostnameOf(url))?.some(({ credentials }) => credentials.areFor(url)) ?? false;
  }

  #file(resolved: ResolvedSource): void {
    const key = keyOf(resolved);
    this.#scopeKeys.set(resolved, key);
    if (key !== null) entryOf(this.#byScope, key, () => new Set()).add(resolved);
  }
}

/** The hosts of a source's seed and of its sign-in form. */
export function namedHostsOf({ source, credentials: { login } }: ResolvedSource): string[] {
  return [source.seed, ...(login ? [login.url] : [])].map(hostnameOf);
}

function byAge(a: ResolvedSource, b: ResolvedSource): number {
  return a.source.id - b.source.id;
}

/** Null for a feed or a sitemap, which has no scope. */
function keyOf({ source, options, crawlScope }: ResolvedSource): string | null {
  return crawlScope.isListedOnly ? null : scopeKey(options.scope, source.root ?? folderOf(source.seed));
}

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
class SeedTokenMask {
  readonly #masks = new Map<string, string>();
  readonly #tokens = new Map<string, string>();

  constructor(seeds: readonly string[]) {
    for (const token of seeds.flatMap(tokensIn)) {
      // The hash keeps apart two URLs that differ only in their tokens.
      const mask = `${token.split("=", 1)[0]}=hidden-${contentHash(token).slice(0, 6)}`;
      this.#masks.set(token, mask);
      this.#tokens.set(mask, token);
    }
  }

  mask<Url extends string | null>(url: Url): Url {
    return (url && replaceParameters(url, this.#masks)) as Url;
  }

  maskAll(urls: string[]): string[] {
    return this.#masks.size === 0 ? urls : urls.map((url) => this.mask(url));
  }

  reveal(url: string): string {
    return replaceParameters(url, this.#tokens);
  }
}

function replaceParameters(url: string, replacements: ReadonlyMap<string, string>): string {
  return replacements.size === 0 ? url : url.replace(PARAMETER, (pair) => replacements.get(pair) ?? pair);
}
