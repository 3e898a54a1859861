// Tells names by how they are written, and whether a source has them.

import { fold } from "../analysis/fold.ts";

/** Scripts without capitals end a word, so that a Latin name is found inside Chinese. */
const WORD = /[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]*/gu;
/** A long option, or a name with an underscore. */
const IDENTIFIER = /(?<![\w-])--[a-z][\w-]*|\b[a-z][a-z\d]*(?:_[a-z\d]+)+/gi;
const CODE = /```[\s\S]*?(?:```|$)|`[^`\n]+`/g;
const PLACEHOLDER = /^(?:my|your|some|example|new|old)_|_name$/i;
/** A heading, or a label such as `**Default Port**:`, may have a capital on every word. */
const HEADING = /^ *#+ .*|^[ *-]*\*\*[^*\n]+(?::\*\*|\*\*:|\*\* *$)/gm;
/** What stands before a sentence, a line, a table's cell or the text after a colon. */
const SENTENCE_START = /(?:^|[\n.!?:|…。！？：—–])[^\p{L}\p{N},;]*$/u;
const GERMAN = /\b(?:der|das|und|ist|sind|wird|werden|nicht|eine[nmr]?|für|auf|wie|oder|sie|muss|kann|ich|bei|zum)\b/gi;
const SCRIPTS = [/\p{sc=Latin}/u, /\p{sc=Cyrillic}/u, /\p{sc=Greek}/u, /\p{sc=Armenian}/u];
/** These are written like names, but are everyday words of technical prose. */
const COMMON_WORDS = "ok id url api cli cpu sql faq ip ui os am pm note";
/** A source with one form of a unit has them all. */
const UNITS = [
  ["kb", "kilobytes"],
  ["mb", "megabytes"],
  ["gb", "gigabytes"],
  ["c", "celsius"],
  ["f", "fahrenheit"],
];
const MAX_ENDING_LENGTH = 3;

const wordsIn = (text: string): string[] => text.match(WORD) ?? [];
const hasInnerCapital = (word: string): boolean => /.\p{Lu}/u.test(word);

/** German gives every noun a capital. */
export function isGerman(text: string): boolean {
  return new Set(text.toLowerCase().match(GERMAN)).size >= 2;
}

/** Whether two folded words differ only in their endings, as "Taiwan" and "Taiwanese" do. */
function shareStem(one: string, other: string): boolean {
  const [shorter, longer] = one.length < other.length ? [one, other] : [other, one];
  const stemLength = Math.max(longer.length - MAX_ENDING_LENGTH, Math.min(shorter.length, 4), 3);
  return shorter.length >= stemLength && shorter.startsWith(longer.slice(0, stemLength));
}

/** Code that is more than one word is an example, in which a writer may choose names, though not options. */
function identifiersIn(text: string): string[] {
  const withoutExamples = text.replace(CODE, (code) => (/\s/.test(code) ? ` ${code.match(/ --\S+/g) ?? ""} ` : code));
  return (withoutExamples.match(IDENTIFIER) ?? []).filter((name) => !PLACEHOLDER.test(name));
}

function properNamesIn(text: string, capitalisesNouns: boolean): string[] {
  const prose = text.replace(CODE, "code").replace(HEADING, "").replace(IDENTIFIER, "code");
  const isName = ({ 0: word, index }: RegExpExecArray): boolean =>
    hasInnerCapital(word) ||
    (!capitalisesNouns && /^\p{Lu}./u.test(word) && !SENTENCE_START.test(prose.slice(Math.max(0, index - 20), index)));
  return [...prose.matchAll(WORD)].filter(isName).map(([word]) => word);
}

/** The words of a source, any of which may be a name. */
export class KnownNames {
  readonly #text: string;
  readonly #forms: Set<string>;
  /** The first letter of each word, in which an acronym is looked for. */
  readonly #initials: string;

  constructor(source: string) {
    const words = wordsIn(source).map(fold);
    const camelParts = wordsIn(source.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")).map(fold);
    // "Wi-Fi" and "Open Search" may be written as one word.
    const pairs = words.slice(1).map((word, i) => words[i] + word);
    const units = UNITS.filter((forms) => forms.some((form) => words.includes(form))).flat();
    this.#text = source.toLowerCase();
    this.#forms = new Set([...words, ...camelParts, ...pairs, ...units, ...wordsIn(COMMON_WORDS)]);
    this.#initials = words.map(([initial]) => initial).join("");
  }

  hasAllIn(claim: string, capitalisesNouns: boolean): boolean {
    return (
      identifiersIn(claim).every((name) => this.#text.includes(name.toLowerCase())) &&
      properNamesIn(claim, capitalisesNouns).every((name) => this.#has(name))
    );
  }

  #has(name: string): boolean {
    const form = fold(name);
    if (this.#forms.has(form) || this.#forms.has(form.replace(/s$/, ""))) return true;
    if (/^\p{Lu}+s?$/u.test(name)) return form.length > 2 && this.#initials.includes(fold(name.replace(/s$/, "")));
    // A name in another script than the source's has been transcribed, and cannot be compared.
    if (!SCRIPTS.some((script) => script.test(name) && script.test(this.#text))) return true;
    return [...this.#forms].some((known) => shareStem(known, form));
  }
}
