import { entryOf } from "../base/collections.ts";
import { hostOf } from "../url/parts.ts";
import type { Profile } from "./profile.ts";
import { SeedTokens } from "./seed-tokens.ts";

const ANY_HOST = "";

/** All the web sources of a database, whether they are being crawled or not. */
export class Profiles {
  readonly all: readonly Profile[];
  readonly tokens: SeedTokens;
  readonly #withCredentials: readonly Profile[];
  #byHost = new Map<string, Profile[]>();

  constructor(all: readonly Profile[]) {
    this.all = all;
    this.tokens = new SeedTokens(all.map(({ source }) => source.seed));
    this.#withCredentials = all.filter(({ credentials }) => credentials.areGiven);
    this.reindex();
  }

  /** To be called when a source's scope has moved. */
  reindex(): void {
    this.#byHost = new Map();
    for (const profile of this.all) {
      const { scope } = profile.options;
      const host = scope === "path" || scope === "host" ? hostOf(profile.source.root ?? profile.source.seed) : ANY_HOST;
      entryOf(this.#byHost, host, () => []).push(profile);
    }
  }

  /** The source whose options `url` is fetched with: the narrowest that covers it, or else `finder`. */
  narrowestFor(url: string, finder: Profile): Profile {
    let best = finder;
    for (const other of [...(this.#byHost.get(hostOf(url)) ?? []), ...(this.#byHost.get(ANY_HOST) ?? [])]) {
      const margin = other.boundary.narrowness - best.boundary.narrowness || best.source.id - other.source.id;
      if (margin > 0 && other.boundary.covers(url)) best = other;
    }
    return best;
  }

  areLoggedInAt(url: string): boolean {
    return this.#withCredentials.some(({ credentials }) => credentials.areFor(url));
  }
}
