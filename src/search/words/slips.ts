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

export function slipCost(typed: string, meant: string): number {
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
