import { entryOf } from "../base/collections.ts";
import { hostnameOf } from "../url/parts.ts";
import { enclosingScopeKeys, folderOf, scopeKey } from "../url/scope.ts";
import type { Profile } from "./profile.ts";
import { SeedTokens } from "./seed-tokens.ts";

/** All the web sources of a database, whether they are being crawled or not. */
export class Profiles {
  readonly all: readonly Profile[];
  readonly tokens: SeedTokens;
  readonly #withCredentials = new Map<string, Profile[]>();
  /** By the key of their scope, the oldest first. */
  readonly #byScope = new Map<string, Set<Profile>>();
  readonly #scopeKeys = new Map<Profile, string | null>();

  constructor(all: readonly Profile[]) {
    this.all = all;
    this.tokens = new SeedTokens(all.map(({ source }) => source.seed));
    for (const profile of all.toSorted(byAge)) {
      this.#file(profile);
      if (profile.credentials.areGiven)
        entryOf(this.#withCredentials, hostnameOf(profile.source.seed), () => []).push(profile);
    }
  }

  /** To be called when a source's scope may have moved. */
  update(profile: Profile): void {
    const [old, key] = [this.#scopeKeys.get(profile), keyOf(profile)];
    if (old === key) return;
    if (typeof old === "string") this.#byScope.get(old)?.delete(profile);
    this.#file(profile);
    if (key !== null) this.#byScope.set(key, new Set([...(this.#byScope.get(key) ?? [])].sort(byAge)));
  }

  /** The source whose options `url` is fetched with: the narrowest that covers it, or else `finder`. */
  narrowestFor(url: string, finder: Profile): Profile {
    for (const key of enclosingScopeKeys(url)) {
      for (const other of this.#byScope.get(key) ?? []) {
        if ((other.boundary.narrowness - finder.boundary.narrowness || byAge(finder, other)) <= 0) return finder;
        if (other.boundary.covers(url)) return other;
      }
    }
    return finder;
  }

  areLoggedInAt(url: string): boolean {
    return this.#withCredentials.get(hostnameOf(url))?.some(({ credentials }) => credentials.areFor(url)) ?? false;
  }

  #file(profile: Profile): void {
    const key = keyOf(profile);
    this.#scopeKeys.set(profile, key);
    if (key !== null) entryOf(this.#byScope, key, () => new Set()).add(profile);
  }
}

function byAge(a: Profile, b: Profile): number {
  return a.source.id - b.source.id;
}

/** Null for a feed or a sitemap, which has no scope. */
function keyOf({ source, options, boundary }: Profile): string | null {
  return boundary.isListedOnly ? null : scopeKey(options.scope, source.root ?? folderOf(source.seed));
}
