import { startsWithSign } from "../analysis/characters.ts";
import { type Token, tokensOf } from "../analysis/tokens.ts";
import { compareText } from "../base/collections.ts";
import type { QueryNode } from "./query/syntax.ts";
import type { Vocabulary } from "./searcher.ts";

/** A query with more unknown words than this is in another language, or is pasted noise. */
const MAX_UNKNOWN_WORDS = 8;
const MAX_WORD_LENGTH = 48;
/** What it is worth, in edits, for a word to be on ten times as many pages. */
const FREQUENCY_WORTH = 0.16;
/** A candidate that is this much less likely than the best may still win, by being on a page with the other words. */
const CONTEXT_MARGIN = 0.7;
const MAX_CANDIDATES = 5;

/** Short words have so many neighbours that only a small typo can be told from another word. */
function toleranceFor({ length }: string): { edits: number; cost: number } {
  if (length <= 4) return { edits: 1, cost: 1.15 };
  return { edits: 2, cost: length === 5 ? 1.55 : length <= 7 ? 1.9 : 2.3 };
}

/** The words and names of the query that a hit would have, each with its place in the query. */
function typedWords(nodes: readonly QueryNode[], isKnown: (form: string) => boolean): Token[] {
  return nodes.flatMap((node) => {
    if ("nodes" in node) return typedWords(node.nodes, isKnown);
    if ((node.kind !== "text" && node.kind !== "phrase") || node.start < 0) return [];
    const tokens = tokensOf(node.text);
    const names = tokens.filter(({ kind }) => kind === "name");
    // "doesn't" is spelt right where pages have only "doesnt".
    const wholes = [...names, ...tokens.filter(({ kind, form }) => kind === "compound" && isKnown(form))];
    const words = tokens.filter(
      ({ kind, start, end }) => kind === "word" && !wholes.some((whole) => start >= whole.start && end <= whole.end),
    );
    return [...names, ...words].map((token) => ({
      ...token,
      start: node.start + token.start,
      end: node.start + token.end,
    }));
  });
}

interface SpellingContext {
  vocabulary: Vocabulary;
  /** Whether a page that the reader may see has this word. */
  isKnown(form: string): boolean;
  /** Whether the owner has given this word a meaning, as a synonym. */
  isDefined(form: string): boolean;
  /** Whether one page has all of these words. */
  occurTogether(forms: readonly string[]): boolean;
}

/** The query with each word that is on no page replaced by a likelier one, or null if there is none. */
export function correctionOf(
  query: string,
  nodes: readonly QueryNode[],
  { vocabulary, isKnown, isDefined, occurTogether }: SpellingContext,
): string | null {
  const words = typedWords(nodes, isKnown).sort((a, b) => a.start - b.start);
  const known = new Set(words.map(({ form }) => form).filter(isKnown));
  // A number that is on no page is another number, and not a typo.
  const isWordlike = (form: string): boolean => form.length <= MAX_WORD_LENGTH && /\p{L}.*\p{L}.*\p{L}/u.test(form);
  const unknown = words.filter(({ form }) => !known.has(form) && isWordlike(form) && !isDefined(form));
  if (unknown.length > MAX_UNKNOWN_WORDS) return null;
  let corrected = "";
  let copied = 0;
  for (const { form, start, end } of unknown) {
    const candidates = candidatesFor(vocabulary, isKnown, form);
    const fitting =
      candidates.length > 1 && known.size > 0 ? candidates.find((word) => occurTogether([...known, word])) : undefined;
    const choice = fitting ?? candidates[0];
    if (choice === undefined) continue;
    known.add(choice);
    corrected += query.slice(copied, start) + choice;
    copied = end;
  }
  return copied === 0 ? null : corrected + query.slice(copied);
}

/** The index's likeliest words for `typed`, the best first. */
function candidatesFor(vocabulary: Vocabulary, isKnown: SpellingContext["isKnown"], typed: string): string[] {
  const tolerance = toleranceFor(typed);
  const digitsOf = (word: string): string => word.replace(/\D/g, "");
  const search = (edits: number, prefix: string): { word: string; unlikeliness: number }[] => {
    return vocabulary.nearWords(typed, edits, prefix).flatMap((word) => {
      const cost = typoCost(typed, word);
      const isPlausible =
        cost <= tolerance.cost &&
        digitsOf(word) === digitsOf(typed) &&
        !/[.:]/.test(word) &&
        !startsWithSign(word) &&
        isKnown(word);
      const frequency = isPlausible ? vocabulary.docFrequency(word) : 0;
      return frequency > 0 ? { word, unlikeliness: cost - FREQUENCY_WORTH * Math.log10(frequency) } : [];
    });
  };
  // The wider searches are slower, so they trust the first letter.
  const close = [...search(1, ""), ...(tolerance.edits > 1 ? search(tolerance.edits, typed[0]) : [])];
  const found = close.length === 0 && typed.length > 7 ? [...search(2, ""), ...search(3, typed.slice(0, 2))] : close;
  found.sort((a, b) => a.unlikeliness - b.unlikeliness || compareText(a.word, b.word));
  const likely = found.filter(({ unlikeliness }) => unlikeliness <= found[0].unlikeliness + CONTEXT_MARGIN);
  return [...new Set(likely.map(({ word }) => word))].slice(0, MAX_CANDIDATES);
}

// How likely a misspelling is, as an edit distance whose edits cost less the more often people make them.

const COST = {
  doubling: 0.4,
  swap: 0.6,
  vowelForVowel: 0.7,
  soundAlike: 0.8,
  vowelLeftOut: 0.6,
  leftOut: 0.75,
  vowelAdded: 0.8,
  other: 1.1,
  /** On top of the edit's own cost: people seldom get the first letter wrong. */
  firstLetter: 0.4,
};
const VOWELS = "aeiouy";
const SOUND_ALIKES = ["csk", "sz", "ct", "st", "dt", "mn", "bp", "fv", "gj", "kq", "cq"];

function substitution(typed: string, meant: string): number {
  if (typed === meant) return 0;
  if (VOWELS.includes(typed) && VOWELS.includes(meant)) return COST.vowelForVowel;
  return SOUND_ALIKES.some((group) => group.includes(typed) && group.includes(meant)) ? COST.soundAlike : COST.other;
}

function leftOut(meant: string, at: number): number {
  return meant[at] === meant[at - 1] ? COST.doubling : VOWELS.includes(meant[at]) ? COST.vowelLeftOut : COST.leftOut;
}

function added(typed: string, at: number): number {
  return typed[at] === typed[at - 1] ? COST.doubling : VOWELS.includes(typed[at]) ? COST.vowelAdded : COST.other;
}

function typoCost(typed: string, meant: string): number {
  const table = Array.from({ length: typed.length + 1 }, () => new Array<number>(meant.length + 1).fill(0));
  for (let i = 0; i <= typed.length; i++) {
    for (let j = i === 0 ? 1 : 0; j <= meant.length; j++) {
      let cost = Number.POSITIVE_INFINITY;
      if (i > 0) cost = table[i - 1][j] + added(typed, i - 1);
      if (j > 0) cost = Math.min(cost, table[i][j - 1] + leftOut(meant, j - 1));
      if (i > 0 && j > 0) cost = Math.min(cost, table[i - 1][j - 1] + substitution(typed[i - 1], meant[j - 1]));
      if (i > 1 && j > 1 && typed[i - 1] === meant[j - 2] && typed[i - 2] === meant[j - 1])
        cost = Math.min(cost, table[i - 2][j - 2] + COST.swap);
      table[i][j] = cost;
    }
  }
  return table[typed.length][meant.length] + (typed[0] === meant[0] ? 0 : COST.firstLetter);
}
