// Text that is drawn over other text: an accent over its letter, as TeX sets it, or a second copy that looks bold.

const SPACING_ACCENTS = "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛";
const COMBINING_ACCENTS =
  "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328";
/** The widths that a letter may have, in font sizes. */
const LETTER_WIDTH = { least: 0.15, most: 1.1 };
const MAX_REPEATED_LENGTH = 200;

export const ACCENT = `[${SPACING_ACCENTS}]`;
const ACCENT_THEN_LETTER = new RegExp(`^(${ACCENT})(\\p{L})$`, "u");

/** Joins `text` to the `next` piece, which starts `overlap` font sizes before the end of it. */
export function joinOverprinted(text: string, next: string, overlap: number): string {
  if (overlap < LETTER_WIDTH.least) return text + next;
  const last = text.slice(-1);
  const letter = overlap < LETTER_WIDTH.most && (accented(last + next[0]) ?? accented(next[0] + last));
  if (letter) return text.slice(0, -1) + letter + next.slice(1);
  const longest = Math.min(next.length, MAX_REPEATED_LENGTH, Math.floor(overlap / LETTER_WIDTH.least));
  for (let length = longest; length >= overlap / LETTER_WIDTH.most; length--)
    if (text.endsWith(next.slice(0, length))) return text + next.slice(length);
  return text + next;
}

function accented(pair: string): string | undefined {
  const [, accent, letter] = ACCENT_THEN_LETTER.exec(pair) ?? [];
  if (accent === undefined) return undefined;
  // The accent takes the place of the dot.
  const base = letter.replace("ı", "i").replace("ȷ", "j");
  return (base + COMBINING_ACCENTS[SPACING_ACCENTS.indexOf(accent)]).normalize();
}
