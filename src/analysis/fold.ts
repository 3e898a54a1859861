import { MAX_TOKEN_LENGTH } from "./tokenize.ts";

const PLAIN = /^[\w.:+#]*$/;
// Invisible characters, and hyphens so that `Wi-Fi` and `wifi` fold to the same form.
const IGNORED_CHARACTERS = /[-\u00ad\u0640\u2010\u2011\u2060]|\u200c|\u200d|\p{Variation_Selector}/gu;
// Accents are removed only in scripts where people omit them. In Thai, Japanese or Hindi a mark changes the word.
const ACCENTED = /([\p{sc=Latn}\p{sc=Grek}\p{sc=Cyrl}\p{sc=Arab}\p{sc=Hebr}])\p{M}+/gu;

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

/** The form under which a token is indexed and looked up: `lowerCase`, less accents. */
export function fold(token: string): string {
  if (token.length <= MAX_TOKEN_LENGTH && PLAIN.test(token)) return token.toLowerCase();
  const lower = lowerCase(token);
  if (PLAIN.test(lower)) return lower.slice(0, MAX_TOKEN_LENGTH);
  return lower
    .normalize("NFD")
    .replace(ACCENTED, (whole, letter) => (whole === "и\u0306" ? whole : letter))
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter])
    .normalize("NFC")
    .slice(0, MAX_TOKEN_LENGTH);
}
