// Near duplicates, versions and translations of a page are one hit.

import { primaryLanguage } from "../../analysis/stem.ts";
import { sumOf } from "../../base/collections.ts";
import { similarity } from "../../index/sketch.ts";
import { newestFirst } from "../../url/variants.ts";
import { askedText, type QueryPlan } from "../query/clauses.ts";
import type { CollectionStatistics } from "../statistics.ts";
import { TUNING } from "../tuning.ts";
import type { RankedPage } from "./rerank.ts";

/** Puts each page in the group of the first before it of which it is a copy. */
export class DuplicateCollapser {
  /** The first page of each group. */
  readonly #byTitle = new Map<number, RankedPage[]>();
  readonly #byCanonical = new Map<string, RankedPage[]>();
  /** Every page. */
  readonly #byBase = new Map<string, RankedPage[]>();

  /** Sets the page's `group`, and says whether that is a new one. */
  add(ranked: RankedPage): boolean {
    const { titleHash, base } = ranked.traits;
    const canonical = ranked.traits.canonical || ranked.page.url;
    const original =
      this.#byBase
        .get(base)
        ?.find((other) => areVariants(other, ranked) && !other.group.some((member) => areRivals(member, ranked))) ??
      this.#byCanonical.get(canonical)?.find((other) => similarityOf(other, ranked) >= TUNING.declaredCopy) ??
      this.#byTitle.get(titleHash)?.find((other) => similarityOf(other, ranked) >= TUNING.nearCopy);
    append(this.#byBase, base, ranked);
    if (original) {
      ranked.group = original.group;
      ranked.group.push(ranked);
      return false;
    }
    ranked.group = [ranked];
    append(this.#byTitle, titleHash, ranked);
    append(this.#byCanonical, canonical, ranked);
    return true;
  }
}

/** Most lists stay at one page, and an empty array would grow to room for 17. */
function append<Key>(lists: Map<Key, RankedPage[]>, key: Key, ranked: RankedPage): void {
  if (!lists.get(key)?.push(ranked)) lists.set(key, [ranked]);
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
function areVariants(a: RankedPage, b: RankedPage): boolean {
  if (areDeclaredApart(a, b) || (a.traits.language !== b.traits.language && (isTranslated(a) || isTranslated(b))))
    return true;
  const likeness = similarityOf(a, b);
  if (a.variant.version === b.variant.version) return likeness >= TUNING.variantCopy;
  const haveOneSubject = a.traits.subjectHash === b.traits.subjectHash;
  if (a.variant.isSure && b.variant.isSure) return haveOneSubject || likeness >= TUNING.variantCopy;
  // Each version has release notes of its own, however alike they are.
  return haveOneSubject && !a.traits.isDigest && likeness >= TUNING.variantCopy;
}

/** Whether `hreflang` makes them translations, be it only for two regions of one language. */
function areDeclaredApart(a: RankedPage, b: RankedPage): boolean {
  const differ = a.traits.language !== b.traits.language || a.variant.language !== b.variant.language;
  return a.traits.hasHreflang && b.traits.hasHreflang && differ;
}

/** Two unlike pages in one language and version are never one hit, even if a third seems to translate both. */
function areRivals(a: RankedPage, b: RankedPage): boolean {
  const haveOnePlace = a.traits.language === b.traits.language && a.variant.version === b.variant.version;
  return haveOnePlace && !areDeclaredApart(a, b) && similarityOf(a, b) < TUNING.variantCopy;
}

/** Chooses the page that stands for its copies. */
export class GroupHeadSelector {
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
    // In the middle of a query, a bare number is seldom a version.
    const typed =
      askedText(this.#plan).match(/^\d+\b(?!\.)|\b(?<!\.)\d+$|\d+(?:\.\d+)+|(?<=\bv)\d+\b(?!\.)/gi) ?? ([] as string[]);
    const named = new Set(copies.map(({ traits }) => traits.canonical));
    const full = copies.filter((ranked) => weightIn(ranked) >= TUNING.fullCopy * most);
    // A print view hands its words on to its canonical page. An old version keeps those that the new one has lost.
    const handsOn = (copy: RankedPage, { page, variant, traits }: RankedPage): boolean =>
      copy.traits.canonical === page.url &&
      copy.variant.version === variant.version &&
      copy.traits.language === traits.language;
    const candidates = copies.map((ranked) => {
      const { version, language } = ranked.variant;
      // Each of these decides only where those before it are equal.
      const merits = [
        // The words that a page has also tell the query's language.
        full.includes(ranked) || (named.has(ranked.page.url) && full.some((copy) => handsOn(copy, ranked))),
        typed.includes(version.replace(/^v/, "")),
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
    const index = this.#languages.findIndex((wanted) => familyOf(wanted) === familyOf(language));
    if (index < 0) return this.#languages.length;
    const wanted = this.#languages[index];
    return (
      index +
      (wanted === language ? 0 : TRADITIONAL_CHINESE.test(wanted) === TRADITIONAL_CHINESE.test(language) ? 0.3 : 0.6)
    );
  }
}

const TRADITIONAL_CHINESE = /^zh-(?:hant|tw|hk|mo)\b/;

/** Norwegian has three tags. */
function familyOf(tag: string): string {
  return primaryLanguage(tag).replace(/^n[bn]$/, "no");
}
