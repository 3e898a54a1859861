import { similarity } from "../../analysis/sketch.ts";
import { entryOf } from "../../base/collections.ts";
import type { Outline } from "../../index/outline.ts";
import { decodeLikeness, type Likeness } from "../page-facts.ts";
import type { Ranked } from "./rerank.ts";

const NEAR_COPY = 0.85;
/** A page's word that it is a copy is taken on less, but not on nothing: many sites name their home page on every page. */
const DECLARED_COPY = 0.65;

interface Group {
  hit: Ranked;
  outline: Outline;
  likeness: Likeness;
}

/** Folds each page into the first before it of which it is a copy. */
export class CopyFolder {
  readonly #groups: Group[] = [];
  readonly #byTitle = new Map<number, Group[]>();
  readonly #byCanonical = new Map<string, Group[]>();

  get hits(): Ranked[] {
    return this.#groups.map(({ hit }) => hit);
  }

  /** With `mayReplace`, a page that its copy names as the original takes that copy's place. */
  add(hit: Ranked, mayReplace: boolean): void {
    const { url } = hit.page;
    const { outline } = hit.judgement.evidence;
    const likeness = decodeLikeness(outline.payload(), url);
    const sameTitle = entryOf(this.#byTitle, likeness.titleHash, () => []);
    const sameCanonical = entryOf(this.#byCanonical, likeness.canonical || url, () => []);
    const isLike =
      (least: number) =>
      (group: Group): boolean =>
        similarity(group.outline.sketch, outline.sketch) >= least;
    const group = sameCanonical.find(isLike(DECLARED_COPY)) ?? sameTitle.find(isLike(NEAR_COPY));
    if (!group) {
      const own = { hit, outline, likeness };
      for (const list of [this.#groups, sameTitle, sameCanonical]) list.push(own);
    } else if (mayReplace && group.likeness.canonical === url) {
      const { score, key, page, copies } = group.hit;
      group.hit = { ...hit, score, key, copies: [page.url, ...copies] };
    } else {
      group.hit.copies.push(url);
    }
  }
}
