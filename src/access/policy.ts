// Which rules of sources, globs and records hold for a page.

import { entryOf } from "../base/collections.ts";
import type { Restriction } from "../config/option-types.ts";
import { storedOptions } from "../sources/remembered-options.ts";
import type { Holder, Provenance } from "../storage/access.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import { containersOf } from "../url/members.ts";
import { hostOf } from "../url/parts.ts";
import { GlobSet, respelt } from "../url/spellings.ts";
import { type PageFile, pageFilesIn } from "./page-files.ts";
import type { PageRule } from "./rule.ts";
import { OUTSIDE, type Place, reachOf, type SourceReach } from "./source-reach.ts";

const MAX_HOPS = 20;

export interface PolicyRules {
  restrictions: Restriction[];
  /** Each source, with the lists of readers that it has been given. */
  sources: { source: Source; readers: string[][] }[];
}

/** A rule has one same `readers` array in whatever way it holds for a page, and is known by that. */
export class Policy {
  /** Those of the sources and of the globs. */
  readonly rules: readonly PageRule[];
  readonly filesOf: (page: Provenance) => PageFile[];
  readonly #globs: GlobSet;
  readonly #globRules: readonly PageRule[];
  readonly #reaches: ReadonlyMap<number, SourceReach>;
  readonly #folders: readonly SourceReach[];
  readonly #restricted: readonly { id: number; held: PageRule[]; covered: PageRule[]; isBounded: boolean }[];
  /** By URL, the rules of the URLs that redirect to it. */
  readonly #inherited = new Map<string, PageRule[]>();

  static async of(store: Store, rules: PolicyRules): Promise<Policy> {
    const policy = new Policy(rules);
    if (policy.rules.length > 0) policy.#followRedirects(await store.access.redirects(), rules);
    return policy;
  }

  private constructor({ restrictions, sources }: PolicyRules) {
    this.filesOf = pageFilesIn(sources.map(({ source }) => source));
    this.#globs = new GlobSet(restrictions.map(({ match }) => match));
    this.#globRules = restrictions.map(({ match, readers }) => ({ kind: "restrict", name: match, readers, note: "" }));
    this.#reaches = new Map(sources.map(({ source }) => [source.id, reachOf(source)]));
    this.#folders = [...this.#reaches.values()].filter(({ addressesOf }) => addressesOf);
    this.#restricted = sources
      .filter(({ readers }) => readers.length > 0)
      .map(({ source, readers: lists }) => {
        const held = lists.map((readers): PageRule => ({ kind: "source", name: source.name, readers, note: "" }));
        const covered = held.map((rule) => ({
          ...rule,
          note: "another source found the page, but it lies within this one",
        }));
        const { maxDepth, scope } = storedOptions(source);
        return { id: source.id, held, covered, isBounded: maxDepth !== 0 && scope !== "web" };
      });
    this.rules = [...this.#restricted.flatMap(({ held }) => held), ...this.#globRules];
  }

  /** Without those of the page's records, which `recordReadersOf` gives. A member has its containers' too. */
  rulesOf(page: Provenance): PageRule[] {
    const rules = this.#ownRulesOf(page);
    for (const url of containersOf(page.url))
      for (const rule of this.#ownRulesOf({ ...page, url }))
        if (!rules.some(({ readers }) => readers === rule.readers)) rules.push(rule);
    return rules;
  }

  #ownRulesOf(page: Provenance): PageRule[] {
    const { url, holders } = page;
    const paths = holders.flatMap(([, path]) => path ?? []);
    const place = { url, paths, plainUrl: this.#restricted.length > 0 ? respelt(url) : url };
    const rules = this.#restricted.length > 0 ? this.#sourceRulesOf(page, place) : [];
    const matched = this.#globs.match(url);
    for (const folder of this.#globRules.length > 0 ? this.#folders : [])
      for (const address of folder.addressesOf?.(place) ?? []) if (address !== url) this.#globs.match(address, matched);
    for (const index of matched) rules.push(this.#globRules[index]);
    for (const rule of this.#inherited.get(url) ?? [])
      if (!rules.some(({ readers }) => readers === rule.readers)) rules.push(rule);
    return rules;
  }

  /**
   * A source's rule holds for the pages that it holds. It also holds within its scope for those that only a wider source
   * has found, and for those that may have been fetched with its credentials.
   */
  #sourceRulesOf(
    { holders, hadCredentials }: Pick<Provenance, "holders" | "hadCredentials">,
    place: Place,
  ): PageRule[] {
    const distanceOf = (source: number): number => this.#reaches.get(source)?.distanceTo(place) ?? OUTSIDE;
    const rules: PageRule[] = [];
    for (const { id, held, covered, isBounded } of this.#restricted) {
      if (holders.some(([source]) => source === id)) {
        rules.push(...held);
        continue;
      }
      const distance = distanceOf(id);
      if (distance === OUTSIDE) continue;
      const nearest = Math.min(...holders.map(([source]) => distanceOf(source)));
      if ((isBounded && distance < nearest) || (hadCredentials && distance <= nearest)) rules.push(...covered);
    }
    return rules;
  }

  /** A page that has moved keeps its rule. A site also sends what has gone, or needs a login, to a page that is for all. */
  #followRedirects(redirects: Awaited<ReturnType<Store["access"]["redirects"]>>, { sources }: PolicyRules): void {
    const byOrigin = new Map(redirects.map((redirect) => [redirect.from, redirect]));
    const starts = new Set(sources.flatMap(({ source }) => [source.seed, source.root]));
    const holders = sources.flatMap(({ source, readers }): Holder[] =>
      readers.length > 0 ? [] : [[source.id, null, null]],
    );
    for (const first of redirects) {
      const { from: url } = first;
      let last = first;
      for (let hops = 0; hops < MAX_HOPS; hops++) last = byOrigin.get(last.to) ?? last;
      // A source's rule does not follow a link out to another site.
      const ofSources =
        hostOf(url) === hostOf(last.to)
          ? this.#sourceRulesOf({ holders, hadCredentials: false }, { url, plainUrl: respelt(url), paths: [] })
          : [];
      const rules = [...ofSources, ...Array.from(this.#globs.match(url), (index) => this.#globRules[index])];
      if (rules.length === 0) continue;
      const folder = last.to.replace(/(?<=\/)(?:index|default)\.\w+$/, "");
      const isAbove = folder.endsWith("/") && respelt(first.from).startsWith(respelt(folder));
      if (last.isInterstitial || isAbove || starts.has(folder)) continue;
      const inherited = entryOf(this.#inherited, last.to, () => []);
      for (const rule of rules)
        if (!inherited.some(({ readers }) => readers === rule.readers))
          inherited.push({ ...rule, note: `${url} redirects here` });
    }
  }
}

/** Each distinct list of readers that a page's records name, as JSON. */
export function recordReadersOf({ readers, holders }: Provenance): string[] {
  const lists = readers === null ? [] : [readers];
  for (const [, , named] of holders) if (named !== null && !lists.includes(named)) lists.push(named);
  return lists;
}
