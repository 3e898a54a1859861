import { lookup } from "node:dns/promises";
import { entryOf } from "../../../base/collections.ts";
import { isPrivateAddress } from "../../../url/address.ts";
import { domainOf } from "../../../url/scope.ts";

/** False too for a name that does not resolve. */
export async function resolvesToPrivate(hostname: string): Promise<boolean> {
  if (isPrivateAddress(hostname)) return true;
  const result = await lookup(hostname, { all: true }).catch(() => []);
  return result.some(({ address }) => isPrivateAddress(address));
}

/** Which hosts may be private without `--allow-private`: those that a person named, and the rest of a private one's domain. */
export class PrivateHostPolicy {
  readonly #seeds: ReadonlySet<string>;
  readonly #seedsByDomain = new Map<string, string[]>();
  readonly #privateDomains = new Map<string, Promise<boolean>>();
  readonly #isPrivate: (hostname: string) => Promise<boolean>;

  constructor(seedHostnames: Iterable<string>, isPrivate = resolvesToPrivate) {
    this.#isPrivate = isPrivate;
    this.#seeds = new Set(seedHostnames);
  }

  async allow(hostname: string): Promise<boolean> {
    if (this.#seeds.has(hostname)) return true;
    // Most crawls ask for no other host, and so never load the list of public suffixes.
    if (this.#seedsByDomain.size === 0)
      for (const seed of this.#seeds) entryOf(this.#seedsByDomain, domainOf(seed), () => []).push(seed);
    const domain = domainOf(hostname);
    const seeds = this.#seedsByDomain.get(domain);
    if (!seeds) return false;
    return entryOf(this.#privateDomains, domain, async () =>
      (await Promise.all(seeds.map(this.#isPrivate))).includes(true),
    );
  }
}
