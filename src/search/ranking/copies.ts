// Near duplicates, versions and translations of a page are one hit.

import { similarity } from "../../analysis/sketch.ts";
import { primaryLanguage } from "../../analysis/stem.ts";
import { entryOf, sumOf } from "../../base/collections.ts";
import { newestFirst } from "../../url/variants.ts";
import { askedText, type QueryPlan } from "../query/clauses.ts";
import type { CollectionStatistics } from "../statistics.ts";
import { TUNING } from "../tuning.ts";
import type { RankedPage } from "./rerank.ts";

/** Puts each page in the group of the first before it of which it is a copy. */
export class CopyCollapser {
  /** The first page of each group. */
  readonly #byTitle = new Map<number, RankedPage[]>();
  readonly #byCanonical = new Map<string, RankedPage[]>();
  /** Every page. */
  readonly #byBase = new Map<string, RankedPage[]>();

  /** Sets the page's `group`, and says whether that is a new one. */
  add(ranked: RankedPage): boolean {
    const { titleHash, canonical, base } = ranked.traits;
    const sameTitle = entryOf(this.#byTitle, titleHash, () => []);
    const sameCanonical = entryOf(this.#byCanonical, canonical || ranked.page.url, () => []);
    const sameBase = entryOf(this.#byBase, base, () => []);
    const original =
      sameBase.find((other) => areVariants(other, ranked)) ??
      sameCanonical.find((other) => similarityOf(other, ranked) >= TUNING.declaredCopy) ??
      sameTitle.find((other) => similarityOf(other, ranked) >= TUNING.nearCopy);
    ranked.group = original?.group ?? [];
    ranked.group.push(ranked);
    sameBase.push(ranked);
    if (!original) for (const firsts of [sameTitle, sameCanonical]) firsts.push(ranked);
    return !original;
  }
}

function similarityOf(a: RankedPage, b: RankedPage): number {
  return similarity(a.evidence.outline.sketch, b.evidence.outline.sketch);
}

function primaryLanguageOf({ traits }: RankedPage): string {
  return primaryLanguage(traits.language);
}

/** Whether a page is in the language that its URL names. Sites fill the gaps in a translation with the original. */
export function isTranslated(ranked: RankedPage): boolean {
  return primaryLanguage(ranked.variant.language) === primaryLanguageOf(ranked);
}

/** Whether two pages are versions or translations of each other. Parallel URLs alone do not prove it. */
export function areVariants(a: RankedPage, b: RankedPage): boolean {
  if (a.traits.base !== b.traits.base) return false;
  const areDeclared = a.traits.hasHreflang && b.traits.hasHreflang;
  if (a.traits.language !== b.traits.language && (areDeclared || isTranslated(a) || isTranslated(b))) return true;
  const versions = [a.variant.version, b.variant.version];
  const areAlike = similarityOf(a, b) >= TUNING.variantCopy;
  if (versions[0] === versions[1]) return areAlike;
  const haveOneSubject = a.traits.subjectHash === b.traits.subjectHash;
  // Each version has release notes of its own.
  if (a.traits.isDigest && a.traits.titleHash !== b.traits.titleHash && a.traits.base.endsWith("/")) return false;
  // A bare number may be an id.
  return versions.some((version) => /^\d+$/.test(version)) ? haveOneSubject && areAlike : haveOneSubject || areAlike;
}

/** Chooses the page that stands for its copies. */
export class CopyChooser {
  readonly #plan: QueryPlan;
  readonly #languages: readonly string[];
  readonly #statistics: CollectionStatistics;

  /** `languages` are the reader's, the most wanted first. */
  constructor(plan: QueryPlan, languages: readonly string[], statistics: CollectionStatistics) {
    this.#plan = plan;
    this.#languages = languages;
    this.#statistics = statistics;
  }

  /** `copies` are the best first. */
  choose(copies: readonly RankedPage[]): RankedPage {
    if (copies.length === 1) return copies[0];
    const { items } = this.#plan;
    const weightIn = ({ evidence }: RankedPage): number =>
      sumOf(items.keys(), (i) => Number(evidence.hasItem[i]) * items[i].weight);
    const most = Math.max(...copies.map(weightIn));
    const typed = askedText(this.#plan)
      .toLowerCase()
      .split(" ")
      .map((word) => word.replace(/^v/, ""));
    const named = new Set(copies.map(({ traits }) => traits.canonical));
    const candidates = copies.map((ranked) => {
      const { version, language } = ranked.variant;
      // Each of these decides only where those before it are equal.
      const merits = [
        // The words that a page has also tell the query's language.
        weightIn(ranked) >= TUNING.fullCopy * most,
        version !== "" && typed.includes(version.replace(/^v/, "")),
        ranked.factors.boost,
        -this.#preferenceFor(ranked.traits.language),
        language === "" || isTranslated(ranked),
        language === "",
        this.#statistics.pagesIn(primaryLanguageOf(ranked)),
        primaryLanguageOf(ranked) === "en",
        named.has(ranked.page.url),
      ];
      return { ranked, version, merits: merits.map(Number) };
    });
    const byMerits = (a: number[], b: number[]): number => b.map((merit, i) => merit - a[i]).find(Boolean) ?? 0;
    return candidates.sort((a, b) => byMerits(a.merits, b.merits) || newestFirst(a.version, b.version))[0].ranked;
  }

  /** Lower is better. For a reader of `pt-br`, that comes before `pt`, and both before their next language. */
  #preferenceFor(language: string): number {
    const index = this.#languages.findIndex((wanted) => primaryLanguage(wanted) === primaryLanguage(language));
    return index < 0 ? this.#languages.length : index + (this.#languages[index] === language ? 0 : 0.5);
  }
}
