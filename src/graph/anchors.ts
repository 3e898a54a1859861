import { addTo, entryOf } from "../base/collections.ts";
import { type Grouping, groupByKey, IntList } from "../base/int-list.ts";

/** What a link in a menu counts for, against one in the text. */
export const MENU_WEIGHT = 0.1;

/** A text that leads to more pages of one host than this, like "Next" or "more", describes none of them. */
const MAX_TARGETS = { inText: 10, inMenu: 2 };
/** One link weighs this much, and each doubling of the links from one host adds as much again, up to the cap. */
const UNITS_PER_DOUBLING = 2;
const MAX_UNITS_PER_HOST = 6;
const MAX_UNITS = 16;
const MAX_TEXTS = 64;

/** What links call each page. Repeats are damped, so that a menu or a farm of pages says little more than one link. */
export class Anchors {
  readonly #textIds = new Map<string, number>();
  readonly #texts: string[] = [];
  // One entry for each link. A voice is the linking host's number, doubled, plus 1 for a link in a menu.
  readonly #targets = new IntList();
  readonly #linkTexts = new IntList();
  readonly #voices = new IntList();
  /** By host and text, the first few pages that it leads to. */
  readonly #reach = new Map<number, Map<number, number[]>>();
  readonly #hostOf: ArrayLike<number>;
  #byTarget: Grouping | undefined;

  /** Pages are numbered from 0, and `hostOf` gives the number of each one's host. */
  constructor(hostOf: ArrayLike<number>) {
    this.#hostOf = hostOf;
  }

  add(from: number, to: number, text: string, inMenu: boolean): void {
    const textId = entryOf(this.#textIds, text, () => this.#texts.push(text) - 1);
    const reach = entryOf(
      entryOf(this.#reach, this.#hostOf[to], () => new Map()),
      textId,
      () => [],
    );
    if (reach.length > MAX_TARGETS.inText) return;
    if (!reach.includes(to)) reach.push(to);
    this.#targets.push(to);
    this.#linkTexts.push(textId);
    this.#voices.push(this.#hostOf[from] * 2 + Number(inMenu));
  }

  /** Each text with a small whole weight, the weightiest first. No link may be added after this is called. */
  of(page: number): [text: string, weight: number][] {
    this.#byTarget ??= groupByKey(this.#targets.view(), this.#hostOf.length);
    const { starts, order } = this.#byTarget;
    const votes = new Map<number, Map<number, number>>();
    for (const link of order.subarray(starts[page], starts[page + 1])) {
      const textId = this.#linkTexts.values[link];
      const voice = this.#voices.values[link];
      const reach = this.#reach.get(this.#hostOf[page])?.get(textId)?.length ?? 0;
      if (reach > (voice & 1 ? MAX_TARGETS.inMenu : MAX_TARGETS.inText)) continue;
      addTo(
        entryOf(votes, textId, () => new Map()),
        voice >> 1,
        voice & 1 ? MENU_WEIGHT : 1,
      );
    }
    const weighed = [...votes].map(([textId, byHost]): [string, number] => {
      let units = 0;
      for (const count of byHost.values())
        units += Math.min(MAX_UNITS_PER_HOST, UNITS_PER_DOUBLING * Math.log2(1 + count));
      return [this.#texts[textId], Math.min(MAX_UNITS, Math.max(1, Math.round(units)))];
    });
    return weighed.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, MAX_TEXTS);
  }
}
