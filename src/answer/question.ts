import { fold } from "../analysis/fold.ts";
import { formsOf, type Token, tokensOf } from "../analysis/tokens.ts";
import { parseQuery, type QueryNode } from "../search/query/syntax.ts";
import { isStopWord, stopWordsFor, UNSPACED_ENDING, UNSPACED_STOP_WORDS } from "./stop-words.ts";

/** A set of terms is the bits of one number. */
const MAX_TERMS = 30;

/** A word that an answer may have. */
export interface QuestionTerm {
  text: string;
  form: string;
  /** A word of a script without spaces is found as a run of characters, and not as a token. */
  isUnspaced: boolean;
  /** It helps a passage that has it, and is not missed in one that lacks it. */
  isVague: boolean;
  /** A name, which no other word can stand for. */
  isName: boolean;
}

export interface Question {
  /** As it was asked, less its filters. */
  text: string;
  terms: QuestionTerm[];
  /** The filters that were typed in it, such as `site:`. */
  filter: string;
  wants: "amount" | "definition" | "steps" | null;
}

const WANTS = [
  ["amount", /\bhow (?:long|many|much|often|big|large|old|far|hot|fast)\b|\bwhat (?:time|year|size)\b/i],
  ["definition", /^\W*(?:what(?:['’]s| is| are)(?: an?| the)?(?: \S+){1,3}|what does(?: \S+){1,3} (?:do|mean))\W*$/i],
  ["steps", /\bhow (?:to|(?:do|can|should|would) (?:i|we|you|one))\b/i],
] as const;

/** A query for the terms that an answer must speak of. */
export function queryOf(terms: readonly QuestionTerm[]): string {
  return terms.flatMap(({ text, isVague }) => (isVague ? [] : text === "OR" ? "or" : text)).join(" ");
}

/** Whether a query reads as a question. A question mark among a few signs, as in `a ?? b`, is a thing to search for. */
export function isQuestion(query: string): boolean {
  const forms = formsOf(query);
  if (/[?？؟]\s*$/.test(query)) return forms.length >= 2;
  return forms.length >= 3 && stopWordsFor(forms).openers.has(forms[0]);
}

export function parseQuestion(question: string): Question {
  const nodes = parseQuery(question.normalize("NFKC"));
  const filters = nodes.flatMap((node) => filterOf(node) ?? []);
  const text = nodes.map(proseOf).join(" ");
  const all = termsOf(text);
  const distinct = all.filter((term, i) => all.findIndex(({ form }) => form === term.form) === i);
  // A long question mostly tells its story first, and asks last.
  const terms = distinct.filter(({ isVague }) => !isVague || distinct.length <= MAX_TERMS).slice(-MAX_TERMS);
  if (terms.every(({ isVague }) => isVague)) for (const term of terms) term.isVague = false;
  return {
    text: text.trim(),
    terms,
    filter: filters.join(" "),
    wants: WANTS.find(([, pattern]) => pattern.test(text))?.[0] ?? null,
  };
}

function filterOf(node: QueryNode): string | null {
  const inner = node.kind === "not" ? node.node : node;
  return inner.kind === "filter" ? `${inner === node ? "" : "-"}${inner.name}:"${inner.value}"` : null;
}

/** In a question `-r` is a flag and OR is a word. Only its filters are syntax. */
function proseOf(node: QueryNode): string {
  if (node.kind === "filter") return "";
  if (node.kind === "not") return `-${proseOf(node.node)}`;
  if ("nodes" in node) return node.nodes.map(proseOf).join(" ");
  return node.kind === "phrase" ? `"${node.text}"` : node.text;
}

function termsOf(text: string): QuestionTerm[] {
  const tokens = tokensOf(text);
  const stopWords = stopWordsFor(tokens.map(({ form }) => form));
  const names = tokens.filter(({ kind, text: name }) => kind === "name" || /^v?\d+(?:\.\d+)+$/.test(name));
  // Capitals say nothing in a question that is shouted or set as a title, or in German.
  const words = tokens.filter(({ kind }) => kind === "word");
  const hasCase = words.some((word) => /^\p{Ll}/u.test(word.text));
  const hasNames = !stopWords.openers.has("warum") && words.some((word) => /^\p{Ll}{2}/u.test(word.text));
  const terms: QuestionTerm[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i];
    if (token.kind === "character") {
      let { end } = token;
      while (/^(?:character|pair)$/.test(tokens[i + 1]?.kind) && tokens[i + 1].start <= end) end = tokens[++i].end;
      terms.push(...unspacedTerms(text.slice(token.start, end)));
    }
    if (token.kind !== "word") continue;
    const name = names.findLast(({ start, end }) => start <= token.start && token.end <= end);
    const isLiteral = name !== undefined || isCode(text, token) || (hasCase && /^\p{Lu}{2,}$/u.test(token.text));
    if (!isLiteral && isStopWord(stopWords, token.form)) continue;
    const startsSentence = /(?:^|[.?!:,])\W*$/.test(text.slice(Math.max(0, token.start - 4), token.start));
    terms.push({
      text: (name ?? token).text,
      form: (name ?? token).form,
      isUnspaced: false,
      isVague: !isLiteral && stopWords.vague.has(token.form),
      isName: name?.kind === "name" || (hasNames && !startsSentence && /^\p{Lu}/u.test(token.text)),
    });
  }
  return terms;
}

/** As in `with`, "with", `get()`, `Array.from` and `--all`. */
function isCode(text: string, { start, end }: Token): boolean {
  const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 1)];
  return after === "(" || /^(?:\w\.|[ -]-)$/.test(before) || (/["`]$/.test(before) && /["`]/.test(after));
}

/** Pairs of characters, which serve a search, would count each seam between two words as a word that a passage lacks. */
function unspacedTerms(run: string): QuestionTerm[] {
  return Array.from(new Intl.Segmenter(undefined, { granularity: "word" }).segment(run), ({ segment }) => segment)
    .filter((word) => !UNSPACED_STOP_WORDS.test(word))
    .map((word) => word.replace(UNSPACED_ENDING, ""))
    .map((text) => ({ text, form: fold(text), isUnspaced: true, isVague: false, isName: false }));
}
