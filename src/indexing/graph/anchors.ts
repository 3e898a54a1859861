import { type Grouping, groupByKey, IntList } from "../../base/int-list.ts";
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
  /** Pairs of a text's number and its weight, page after page. */
  readonly #weighed = new IntList();
  /** By page, where its pairs end. */
  readonly #ends = new IntList();

  /** Pages are numbered from 0, as are their hosts and sites. A site is one version of a host, in one language. */
  constructor(hostOf: ArrayLike<number>, siteOf: ArrayLike<number>) {
    this.#hostOf = hostOf;
    this.#siteOf = siteOf;
  }

  /** The link's text is that of `texts` from `start` up to `end`. */
  add(from: number, to: number, inBoilerplate: boolean, texts: string, start: number, end: number): void {
    this.#links.add(to, this.#textIds.get(texts, start, end), this.#hostOf[from] * 2 + Number(inBoilerplate));
  }

  /** Weighs every page's texts. No link may be added after this. */
  finish(): void {
    const byTarget = this.#group();
    for (let page = 0; page < this.#hostOf.length; page++) {
      for (const [textId, weight] of this.#weigh(page, byTarget)) {
        this.#weighed.push(textId);
        this.#weighed.push(weight);
      }
      this.#ends.push(this.#weighed.length);
    }
  }

  /** Each text with a small whole weight, the weightiest first. */
  of(page: number): [text: string, weight: number][] {
    const [ends, weighed] = [this.#ends.values, this.#weighed.values];
    const anchors: [string, number][] = [];
    for (let at = page > 0 ? ends[page - 1] : 0; at < ends[page]; at += 2)
      anchors.push([this.#texts[weighed[at]], weighed[at + 1]]);
    return anchors;
  }

  #weigh(page: number, { starts, order }: Grouping): [textId: number, weight: number][] {
    const textIds = this.#links.seconds.values;
    const weighed: [number, number][] = [];
    for (let start = starts[page], end = start; start < starts[page + 1]; start = end) {
      const textId = textIds[order[start]];
      while (end < starts[page + 1] && textIds[order[end]] === textId) end++;
      const units = this.#unitsOf(order, start, end, this.#reach.get(this.#siteOf[page], textId, 0));
      if (units > 0) weighed.push([textId, Math.min(TUNING.links.maxUnits, Math.max(1, Math.round(units)))]);
    }
    const texts = this.#texts;
    return weighed.sort((a, b) => b[1] - a[1] || (texts[a[0]] < texts[b[0]] ? -1 : 1)).slice(0, TUNING.links.maxTexts);
  }

  /** What the links from `order[start]` up to `order[end]` add up to. They share a target, and a text of this `reach`. */
  #unitsOf(order: Int32Array, start: number, end: number, reach: number): number {
    const { maxTargets, menuWeight, maxUnitsPerHost, unitsPerDoubling } = TUNING.links;
    const origins = this.#links.thirds.values;
    let units = 0;
    let votes = 0;
    for (let i = start; i < end; i++) {
      const inMenu = origins[order[i]] & 1;
      if (reach <= (inMenu ? maxTargets.inMenu : maxTargets.inText))
        votes += this.#links.counts.values[order[i]] * (inMenu ? menuWeight : 1);
      if (i + 1 < end && origins[order[i + 1]] >> 1 === origins[order[i]] >> 1) continue;
      units += Math.min(maxUnitsPerHost, unitsPerDoubling * Math.log2(1 + votes));
      votes = 0;
    }
    return units;
  }

  /** Sorts the links by target, text and origin, and counts the reach of each text. */
  #group(): Grouping {
    const { firsts: targets, seconds: textIds, thirds: origins } = this.#links;
    const sortBy = ({ values }: IntList, keyCount: number, { order }: Grouping): Grouping =>
      groupByKey(
        order.map((link) => values[link]),
        keyCount,
        order,
      );
    const byOrigin = groupByKey(origins.view(), origins.view().reduce((a, b) => Math.max(a, b), 0) + 1);
    const grouping = sortBy(targets, this.#hostOf.length, sortBy(textIds, this.#texts.length, byOrigin));
    const lastTargets = new Int32Array(this.#texts.length).fill(-1);
    for (let i = 0; i < grouping.order.length; i++) {
      const target = targets.values[grouping.order[i]];
      const textId = textIds.values[grouping.order[i]];
      if (lastTargets[textId] !== target) this.#reach.add(this.#siteOf[target], textId, 0);
      lastTargets[textId] = target;
    }
    return grouping;
  }
}
