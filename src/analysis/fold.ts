import { DIGIT } from "./character-classes.ts";
import { classAt, endOfSigns } from "./characters.ts";
import { MAX_TOKEN_LENGTH } from "./token-kinds.ts";

const PLAIN = /^[\w.:+#]*$/;
// Invisible characters, and those that people leave out of `Wi-Fi`, `doesn't` and `25,000`.
const IGNORED_CHARACTERS =
  /[-',\u00a0\u00ad\u02bc\u0640\u066c\u2009\u2010\u2011\u2019\u202f\u2060]|\u200c|\u200d|\p{Variation_Selector}/gu;
/** People also leave the dots out of `vue.js`, `u.s.a` and `25.000`. */
const OPTIONAL_DOTS = /^(?:[a-z][a-z\d]*\.[a-z]{2,3}|[a-z](?:\.[a-z])+|[1-9]\d{0,2}(?:\.\d{3})+)$/;

/** Letters that Unicode does not decompose, with what people type for them. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ħ: "h",
  ı: "i",
  ς: "σ",
  ى: "ي",
  ی: "ي",
  ک: "ك",
};
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

/** Lower-cases a token and normalises widths and ligatures. Accents are kept, because stemmers need them. */
export function lowerCase(token: string): string {
  const start = token.slice(0, 2 * MAX_TOKEN_LENGTH);
  return PLAIN.test(start)
    ? start.toLowerCase()
    : start.replace(IGNORED_CHARACTERS, "").normalize("NFKC").toLowerCase();
}

/** The form under which a token is indexed and looked up, which all the ways to write it share. */
export function fold(token: string): string {
  const signs = endOfSigns(token);
  // `-t` and `-T` are different options.
  if (signs === token.length || (signs === 1 && /^-[A-Z]$/.test(token))) return token;
  const form = withoutAccents(lowerCase(token.slice(signs)));
  return (token.slice(0, signs) + (form.includes(".") ? foldDotted(form) : form)).slice(0, MAX_TOKEN_LENGTH);
}

function foldDotted(form: string): string {
  const bare = form.replace(/^v(?=\d+\.\d)/, "");
  return OPTIONAL_DOTS.test(bare) ? bare.replaceAll(".", "") : bare;
}

/** Unicode puts the digits of each script in a row, from 0 to 9. */
function asciiDigit(digit: string): string {
  const point = digit.codePointAt(0) ?? 0;
  let zero = point;
  while (classAt(String.fromCodePoint(zero - 1), 0) === DIGIT) zero--;
  return String((point - zero) % 10);
}

function withoutAccents(lower: string): string {
  if (PLAIN.test(lower)) return lower;
  // Accents are removed only in scripts where people omit them. In Thai, Japanese or Hindi a mark changes the word.
  const accented = /([\p{sc=Latn}\p{sc=Grek}\p{sc=Cyrl}\p{sc=Arab}\p{sc=Hebr}])\p{M}+/gu;
  return lower
    .normalize("NFD")
    .replace(accented, (whole, letter) => (whole === "и\u0306" ? whole : letter))
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter])
    .replace(/\p{Nd}/gu, asciiDigit)
    .normalize("NFC");
}
