import { DIGIT, LETTER, MARK, PICTURE, SEPARATOR, SIGNS, UNDERSCORE, UNSPACED, UPPER } from "./character-classes.ts";

/** Even to make these takes milliseconds, so that waits for a character that needs them. */
let rules: readonly [RegExp, number][] | undefined;
const makeRules = (): [RegExp, number][] => [
  [/[\p{M}\u00ad\u2060\uff9e\uff9f\u1160-\u11ff]|\u200c|\u200d/u, MARK],
  [/\p{Nd}/u, DIGIT],
  [
    /(?=[\p{L}\p{Nl}])[\p{scx=Hani}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u,
    UNSPACED,
  ],
  [/\p{Lu}/u, UPPER],
  [/[\p{L}\p{Nl}]/u, LETTER],
  // The pictographs below U+2600, such as © and ™, are mostly punctuation.
  [/\p{Emoji_Presentation}|(?![\0-\u25ff])\p{Extended_Pictographic}/u, PICTURE],
];

const isSignByUnit = Array.from({ length: 0x80 }, (_, unit) => SIGNS.includes(String.fromCharCode(unit)));

/** Where the run of signs that starts at `start` ends. */
export function endOfSigns(text: string, start = 0): number {
  let end = start;
  while (end < text.length && text.charCodeAt(end) < 0x80 && isSignByUnit[text.charCodeAt(end)]) end++;
  return end;
}

/** Whether a token or its folded form is an operator, or a word with its sign. */
export function startsWithSign(token: string): boolean {
  return endOfSigns(token) > 0;
}

// The class of each code point, filled on demand because classifying all of Unicode would slow startup.
const classes = new Uint8Array(0x110000);
// Compiling the rules takes milliseconds, so ASCII and common punctuation are classified in advance.
classes.fill(SEPARATOR, 0, 0x80).fill(DIGIT, 0x30, 0x3a).fill(UPPER, 0x41, 0x5b).fill(LETTER, 0x61, 0x7b);
classes.fill(SEPARATOR, 0xa0, 0xaa).fill(SEPARATOR, 0x2010, 0x2060).fill(SEPARATOR, 0x2500, 0x25fd);
classes[0x5f] = UNDERSCORE;

function classify(point: number): number {
  const character = String.fromCodePoint(point);
  rules ??= makeRules();
  classes[point] = rules.find(([pattern]) => pattern.test(character))?.[1] ?? SEPARATOR;
  return classes[point];
}

export function classOf(point: number): number {
  return classes[point] || classify(point);
}

/** The class of the character that starts at `index`. The second half of a surrogate pair counts as a mark. */
export function classAt(text: string, index: number): number {
  if (index >= text.length) return SEPARATOR;
  const unit = text.charCodeAt(index);
  return unit >= 0xdc00 && unit <= 0xdfff ? MARK : classOf(text.codePointAt(index) ?? unit);
}
