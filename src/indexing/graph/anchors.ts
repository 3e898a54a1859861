import { addTo, entryOf } from "../../base/collections.ts";
import { type Grouping, groupByKey } from "../../base/int-list.ts";
import { SubstringCache } from "../../base/substring-cache.ts";
import { IntTripleCounter } from "../../base/triple-counts.ts";
import { TUNING } from "../../search/tuning.ts";

/** What links call each page. Repeats are damped, so that a menu or a farm of pages says little more than one link. */
export class AnchorTextCollector {
  readonly #texts: string[] = [];
  readonly #textIds = new SubstringCache((text) => this.#texts.push(text) - 1);
  /** By target, text and origin. An origin is the linking host's number, doubled, plus 1 for a link in a menu. */
  readonly #links = new IntTripleCounter();
  /** By site and text, how many pages it leads to. */
  readonly #reach = new IntTripleCounter();
  readonly #hostOf: ArrayLike<number>;
  readonly #siteOf: ArrayLike<number>;
  #byTarget: Grouping | undefined;

  /** Pages are numbered from 0, as are their hosts and sites. A site is one version of a host, in one language. */
  constructor(hostOf: ArrayLike<number>, siteOf: ArrayLike<number>) {
    this.#hostOf = hostOf;
    this.#siteOf = siteOf;
  }

  /** The link's text is that of `texts` from `start` up to `end`. */
  add(from: number, to: number, inBoilerplate: boolean, texts: string, start: number, end: number): void {
    this.#links.add(to, this.#textIds.get(texts, start, end), this.#hostOf[from] * 2 + Number(inBoilerplate));
  }

  /** Each text with a small whole weight, the weightiest first. No link may be added after this is called. */
  of(page: number): [text: string, weight: number][] {
    this.#byTarget ??= this.#group();
    const { starts, order } = this.#byTarget;
    const { seconds: textIds, thirds: origins, counts } = this.#links;
    const votes = new Map<number, Map<number, number>>();
    for (let i = starts[page]; i < starts[page + 1]; i++) {
      const textId = textIds.values[order[i]];
      const origin = origins.values[order[i]];
      if (
        this.#reach.get(this.#siteOf[page], textId, 0) >
        (origin & 1 ? TUNING.links.maxTargets.inMenu : TUNING.links.maxTargets.inText)
      )
        continue;
      const byHost = entryOf(votes, textId, () => new Map());
      addTo(byHost, origin >> 1, counts.values[order[i]] * (origin & 1 ? TUNING.links.menuWeight : 1));
    }
    const weighed = [...votes].map(([textId, byHost]): [string, number] => {
      let units = 0;
      for (const count of byHost.values())
        units += Math.min(TUNING.links.maxUnitsPerHost, TUNING.links.unitsPerDoubling * Math.log2(1 + count));
      return [this.#texts[textId], Math.min(TUNING.links.maxUnits, Math.max(1, Math.round(units)))];
    });
    return weighed.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, TUNING.links.maxTexts);
  }

  #group(): Grouping {
    const { firsts: targets, seconds: textIds } = this.#links;
    const grouping = groupByKey(targets.view(), this.#hostOf.length);
    const lastTargets = new Int32Array(this.#texts.length).fill(-1);
    for (const link of grouping.order) {
      const [target, textId] = [targets.values[link], textIds.values[link]];
      if (lastTargets[textId] !== target) this.#reach.add(this.#siteOf[target], textId, 0);
      lastTargets[textId] = target;
    }
    return grouping;
  }
}
