// The numbers in a text, in a form that all the ways to write them share.

import { fold } from "../analysis/fold.ts";

const NUMERAL = /\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*/g;
/** `1,000`, `1.000,5`, `1 000` and India's `1,00,000`. */
const GROUPED = /^([1-9]\d{0,2}([., '’])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?$/;

/** Each list counts from zero. A slash parts the forms of one number. */
const COUNTING = [
  `zero one/first/once/single two/second/twice/both three/third four/fourth five/fifth six/sixth seven/seventh eight/eighth
  nine/ninth ten/tenth eleven twelve/dozen thirteen fourteen fifteen sixteen seventeen eighteen nineteen`,
  "null eins/ein/eine/einen/einer zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
  "zéro un/une deux trois quatre cinq six sept huit neuf dix onze douze",
  "cero uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce",
  "ноль один/одна/одну два/две/двух три/трёх четыре пять шесть семь восемь девять десять",
  "零/〇 一 二/两/兩 三 四 五 六 七 八 九",
];
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SCALES = new Map(
  Object.entries({
    hundred: 100,
    thousand: 1e3,
    k: 1e3,
    million: 1e6,
    billion: 1e9,
    十: 10,
    百: 100,
    千: 1e3,
    万: 1e4,
  }),
);
// English comes last, so that its "once" wins over the Spanish one.
const VALUES = new Map([
  ...COUNTING.toReversed().flatMap((list) =>
    list.split(/\s+/).flatMap((forms, value) => forms.split("/").map((form) => [fold(form), value] as const)),
  ),
  ...TENS.map((word, i) => [word, 10 * (i + 2)] as const),
]);
/** "One" is left out, as it is mostly a pronoun. */
const ENGLISH_CARDINAL = `(?:${TENS.join("|")})(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen`;
const QUANTITY = new RegExp(`(?<![\\w.,-])(\\d+|${ENGLISH_CARDINAL})[- ]([a-z]{3,}?)s?\\b`, "gi");

const withAsciiDigits = (text: string): string => text.normalize("NFKC").replace(/[^\P{Nd}0-9]/gu, fold);

function decimal(whole: string, fraction = ""): string {
  // Other zeros at the end stay, since version 3.10 is not 3.1.
  return whole.replace(/^0+(?=\d)/, "") + (/^0*$/.test(fraction) ? "" : `.${fraction}`);
}

/** What a numeral may mean. `1,500` is one of two numbers, depending on the language, and `80,443` may be a list. */
function readingsOf(numeral: string): string[][] {
  const parts = numeral.split(/\D/);
  const grouped = GROUPED.exec(numeral);
  if (grouped) {
    const whole = [decimal(grouped[1].replace(/\D/g, ""), grouped[3])];
    if (numeral.includes(" ")) return [whole, parts];
    return parts.length === 2 ? [whole, [parts.join(".")]] : [whole, [numeral]];
  }
  const list = numeral.includes(",") ? [numeral.split(",")] : [];
  return [[parts.length > 2 ? numeral : decimal(parts[0], parts[1])], ...list];
}

/** The values of runs of number words, such as "twenty-five", "2 million" and 八十. */
function spelledNumbersIn(text: string): number[] {
  const numbers: number[] = [];
  let [total, last] = [0, 0];
  for (const [token] of text.matchAll(/\d+(?:\.\d+)?|\p{sc=Han}|[\p{Lu}\p{Ll}]+|[^\s-]/gu)) {
    const form = fold(token);
    const [value, scale] = [/^\d/.test(token) ? Number(token) : VALUES.get(form), SCALES.get(form)];
    if (scale !== undefined) {
      total = scale > total ? (total + last || 1) * scale : total + (last || 1) * scale;
      last = 0;
    } else if (value !== undefined) {
      last = last >= 20 && last % 10 === 0 && value < 10 ? last + value : value;
    } else {
      [total, last] = [0, 0];
      continue;
    }
    if (!/^\d/.test(token)) numbers.push(total + last);
  }
  return numbers;
}

/** A whole number with the English word after it, as in "two minutes". */
function quantitiesIn(text: string): { value: string; unit: string }[] {
  return Array.from(text.matchAll(QUANTITY), ([, number, unit]) => ({
    value: String(spelledNumbersIn(number).at(-1) ?? Number(number)),
    unit: unit.toLowerCase(),
  }));
}

/** The numbers that a source gives, in digits or in words. */
export class KnownNumbers {
  readonly #values: Set<string>;
  readonly #units: Set<string>;

  constructor(source: string) {
    const text = withAsciiDigits(source);
    const written = (text.match(NUMERAL) ?? []).flatMap(readingsOf).flat();
    // Version 3.11.2 is also version 3.11.
    const series = written.flatMap((value) => /^\d+\.\d+(?=\.\d+$)/.exec(value) ?? []);
    this.#values = new Set([...written, ...series, ...spelledNumbersIn(text).map(String)]);
    this.#units = new Set(quantitiesIn(text).map(({ unit }) => unit));
  }

  /** A number in words counts only before a unit that the source has a number for: "two ways" may be the writer's count. */
  hasAllIn(claim: string): boolean {
    const text = withAsciiDigits(claim);
    const has = (value: string): boolean => this.#values.has(value);
    const isGiven = ({ 0: numeral, index }: RegExpExecArray): boolean => {
      const [, word = ""] = /^ ?([a-z]+|\p{sc=Han})/u.exec(text.slice(index + numeral.length)) ?? [];
      const scale = SCALES.get(word);
      if (scale !== undefined && has(String(Math.round(Number(numeral) * scale)))) return true;
      return readingsOf(numeral).some((values) => values.every(has));
    };
    return (
      [...text.matchAll(NUMERAL)].every(isGiven) &&
      quantitiesIn(text).every(({ value, unit }) => has(value) || SCALES.has(unit) || !this.#units.has(unit))
    );
  }
}
