import { entryOf, sumOf } from "../base/collections.ts";
import type { Block } from "../document/document.ts";
import { splitIntoPassages, type TextPassage } from "../document/passages.ts";
import { numberingLength } from "../index/label-rules.ts";
import { definitionGrade } from "./definitions.ts";
import type { Matches, QuestionTermMatcher, WeightedTerm } from "./matcher.ts";
import type { Question } from "./question.ts";

/** What a term is worth in each place, where 1 is once in a passage of the usual length. */
const CREDIT = { nearestHeading: 0.9, outerHeading: 0.55, title: 0.65, neighbour: 0.3, secondPlace: 0.3 };
/** These add to a sum in which a passage with every term has about 1. */
const BONUS = { proximity: 0.35, headingFit: 0.35 };
const FACTOR = { lead: 1.08, wanted: 1.15, links: 0.4, bareCode: 0.75, fragment: 0.6 };
/** A passage counts this much more on a page whose title has the whole question. */
const TITLE_FAVOUR = 0.5;
/** For a question of what a thing is: by `definitionGrade`, and for the opening of a page on that thing. */
const DEFINITION = { byGrade: [1, 1.4, 3], opening: 1.6 };
const VAGUE_WEIGHT = 0.3;
const SATURATION = 0.6;
const LENGTH_EFFECT = 0.4;
const USUAL_WORDS = 50;
const FRAGMENT_WORDS = 6;
const WHOLE_FIT = 0.99;
const NEAR_WORDS = 8;
const AMOUNT =
  /\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|hundred|half|once|twice)\b/;

export interface Scored {
  passage: TextPassage;
  score: number;
  /** The share of the question, by rarity, that the passage or its headings speak of. */
  coverage: number;
}

/** Scores the passages of one page against a question. */
export class AnswerPassageScorer {
  readonly #terms: readonly WeightedTerm[];
  readonly #wants: Question["wants"];
  readonly #matcher: QuestionTermMatcher;
  readonly #blocks: readonly Block[];
  readonly #title: Matches;
  readonly #weights: number[];
  readonly #headings = new Map<Block, Matches>();

  constructor(
    terms: readonly WeightedTerm[],
    wants: Question["wants"],
    matcher: QuestionTermMatcher,
    page: { title: string; blocks: readonly Block[] },
  ) {
    this.#terms = terms;
    this.#wants = wants;
    this.#matcher = matcher;
    this.#blocks = page.blocks;
    this.#title = matcher.find(page.title);
    const weights = terms.map(({ weight, isVague, isKnown }) => (isVague ? VAGUE_WEIGHT * +isKnown : 1) * weight);
    const total = sumOf(weights, (weight) => weight);
    this.#weights = weights.map((weight) => weight / total);
  }

  /** The passages that have anything of the question, in the page's order. */
  score(): Scored[] {
    const passages = [...splitIntoPassages(this.#blocks)];
    const matches = passages.map(({ text }) => this.#matcher.find(text));
    const isOnPage = (term: number): boolean =>
      [[this.#title], matches, [...this.#headings.values()]].some((all) => all.some((one) => has(one, term)));
    const scored = passages.flatMap((passage, i) => {
      if (passage.text === "" || (matches[i].positions === null && !passage.isLead)) return [];
      const around = [i - 1, i + 1].filter((j) => passages[j]?.context === passage.context).map((j) => matches[j]);
      return this.#scoreOne(passage, matches[i], around);
    });
    // A page that never names the thing that is asked about speaks of something else.
    const lacksName = this.#terms.some(({ isName }, term) => isName && !isOnPage(term));
    return scored
      .filter(({ score }) => score > 0)
      .map((one) => (lacksName ? { ...one, coverage: one.coverage * 0.6 } : one));
  }

  #scoreOne(passage: TextPassage, own: Matches, neighbours: readonly Matches[]): Scored {
    const context = passage.context.map((block) =>
      entryOf(this.#headings, block, ({ text }) => this.#matcher.find(text)),
    );
    const nearest = context.at(-1) ?? this.#title;
    const norm =
      SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * Math.max(own.length, USUAL_WORDS / 2)) / USUAL_WORDS);
    const credits = this.#terms.map((_, term) => {
      const count = own.positions?.[term].length ?? 0;
      const inText = (count * (1 + SATURATION)) / (count + norm);
      const inHeading = Math.max(
        +has(nearest, term) * CREDIT.nearestHeading,
        +has(this.#title, term) * CREDIT.title,
        ...context.map((heading) => +has(heading, term) * CREDIT.outerHeading),
      );
      if (inText + inHeading === 0) return neighbours.some((other) => has(other, term)) ? CREDIT.neighbour : 0;
      return Math.max(inText, inHeading) + CREDIT.secondPlace * Math.min(inText, inHeading);
    });
    const coverage = this.#coverageOf(credits);
    const sum =
      this.#sum((term) => credits[term]) +
      BONUS.proximity * Math.max(this.#proximityOf(own), this.#proximityOf(nearest)) +
      BONUS.headingFit * this.#fitOf(nearest) * (passage.isLead ? 1 : 0.5);
    const subject = 1 + TITLE_FAVOUR * this.#sum((term) => +has(this.#title, term));
    const factor = this.#factorOf(passage, own) * this.#definitionFactorOf(passage, own);
    return { passage, coverage, score: sum * (0.5 + coverage) * subject * factor };
  }

  #sum(shareOf: (term: number) => number): number {
    return this.#weights.reduce((sum, weight, term) => sum + weight * shareOf(term), 0);
  }

  /** Rarity is damped, or one rare word would pass for the whole question. */
  #coverageOf(credits: readonly number[]): number {
    let [found, all, count, needed] = [0, 0, 0, 0];
    for (const [term, { weight, isVague }] of this.#terms.entries()) {
      if (isVague) continue;
      const isThere = credits[term] > CREDIT.neighbour;
      all += Math.sqrt(weight);
      found += Math.sqrt(weight) * (isThere ? 1 : credits[term]);
      count += +isThere;
      needed = Math.min(needed + 1, 2);
    }
    return (found / all) * (count < needed ? 0.5 : 1);
  }

  /** How close each term stands to the ones beside it in the question, from 0 to 1. */
  #proximityOf({ positions }: Matches): number {
    if (positions === null) return 0;
    const closeness = (a: number, b: number): number => {
      const gap = leastGap(positions[a] ?? [], positions[b] ?? []) - (this.#terms[a].isUnspaced ? 1 : 0);
      return gap > NEAR_WORDS ? 0 : 1 / Math.sqrt(Math.max(1, gap));
    };
    return this.#sum((term) => Math.max(...[-2, -1, 1, 2].map((step) => closeness(term, term + step))));
  }

  /** It is 1 for a heading that is the question and nothing else. */
  #fitOf(heading: Matches): number {
    const words = sumOf(this.#terms.entries(), ([term, { isUnspaced, text }]) =>
      has(heading, term) ? (isUnspaced ? text.length : text.split("_").length) : 0,
    );
    return words && Math.sqrt(Math.min(1, words / heading.length)) * this.#sum((term) => +has(heading, term));
  }

  #factorOf({ text, start, end, isLead }: TextPassage, own: Matches): number {
    const blocks = this.#blocks.slice(start, end);
    const linked = sumOf(blocks, (block) => (block.linked ? block.text.length : 0));
    const isCode = blocks.map(({ kind }) => kind === "code");
    const isWanted = {
      amount: () => AMOUNT.test(text),
      steps: () => isCode.includes(true),
      definition: () => isLead,
    };
    return (
      (isLead ? FACTOR.lead : 1) *
      (this.#wants && isWanted[this.#wants]() ? FACTOR.wanted : 1) *
      (2 * linked > sumOf(blocks, (block) => block.text.length) ? FACTOR.links : 1) *
      (isCode.includes(false) ? 1 : FACTOR.bareCode) *
      (own.length < FRAGMENT_WORDS ? FACTOR.fragment : 1)
    );
  }

  /** A page names its subject in most of its passages, so the words alone cannot tell which one says what it is. */
  #definitionFactorOf({ text, isLead, context }: TextPassage, own: Matches): number {
    if (this.#wants !== "definition" || own.positions === null) return 1;
    // In lower case a name has no parts, so `TeaPot` is not taken for "pot".
    const isSubject = (words: string): boolean => this.#fitOf(this.#matcher.find(words.toLowerCase())) > WHOLE_FIT;
    const heading = isLead && context.length === 1 ? context[0].text : "";
    const isOpening = isSubject(heading.slice(numberingLength(heading)));
    return DEFINITION.byGrade[definitionGrade(text, isSubject)] * (isOpening ? DEFINITION.opening : 1);
  }
}

function has({ positions }: Matches, term: number): boolean {
  return positions !== null && positions[term].length > 0;
}

function leastGap(a: readonly number[], b: readonly number[]): number {
  let least = Number.POSITIVE_INFINITY;
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i] < b[j] ? i++ : j++)
    least = Math.min(least, Math.abs(a[i] - b[j]));
  return least;
}
