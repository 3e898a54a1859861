import { MAX_TOKEN_LENGTH } from "./tokenize.ts";

const PLAIN = /^[\w.:+#]*$/;
// Hyphens go too, so that `Wi-Fi` and `wifi` are one form.
const UNSEEN = /[-\u00ad\u0640\u2010\u2011\u2060]|\u200c|\u200d|\p{Variation_Selector}/gu;
// Only where people leave marks out when they type. In Thai, Japanese or Hindi a mark makes another word.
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

/** A token in lower case and plain width, without ligatures. It keeps its accents, which stemmers need. */
export function lowerCase(token: string): string {
  const start = token.slice(0, 2 * MAX_TOKEN_LENGTH);
  return PLAIN.test(start) ? start.toLowerCase() : start.replace(UNSEEN, "").normalize("NFKC").toLowerCase();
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
