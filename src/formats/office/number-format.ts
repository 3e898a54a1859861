// Shows a number as a sheet's format code says (ECMA-376, part 1, 18.8.31).
import { type DateFormat, dateFormat } from "./date-format.ts";

/** `epoch` is the time of the workbook's day 0. Undefined if the format cannot show the value. */
export type NumberFormat = DateFormat;

const MAX_CODE_LENGTH = 255;
const MAX_DECIMALS = 30;
const TOKEN = /"[^"]*"|[\\_*].|\[[^\]]*\]|general|am\/pm|上午\/下午|e[+-](?=[0#?])|a{3,4}|e+|g+|y+|m+|d+|h+|s+|./gi;
const CONDITION = /^\[([<>=]{1,2})(-?[\d.]+)\]$/;

const isDigit = (token: string): boolean => token === "0" || token === "#" || token === "?";

/** A sheet shows 15 digits and stores 17, so that 0.1 may be written as 0.10000000000000001. */
export function withoutNoise(value: number): number {
  return Number(value.toPrecision(15));
}

/** A code has sections for positive numbers, negative ones and zero, unless they state their own conditions. */
export function compileFormat(code: string): NumberFormat {
  const parts: string[][] = [[]];
  for (const token of code.slice(0, MAX_CODE_LENGTH).match(TOKEN) ?? []) {
    if (token === ";") parts.push([]);
    else parts[parts.length - 1].push(token);
  }
  const sections = parts.slice(0, 3).map((tokens) => ({
    condition: tokens.map((token) => CONDITION.exec(token)).find(Boolean),
    show: tokens.some((token) => /^\[?(?:y+|m+|d+|h+|s+|aaaa?|ggg?)\]?$/i.test(token))
      ? dateFormat(tokens, literalOf)
      : digitFormat(tokens),
  }));
  return (value, epoch) => {
    if (sections[0].condition)
      return sections.find(({ condition }) => !condition || meets(value, condition))?.show(value, epoch);
    const own = sections[value < 0 ? 1 : value === 0 ? 2 : 0];
    return own ? own.show(Math.abs(value), epoch) : sections[0].show(value, epoch);
  };
}

function meets(value: number, [, operator, operand]: RegExpExecArray): boolean {
  return operator.includes(value < Number(operand) ? "<" : value > Number(operand) ? ">" : "=");
}

/** What a token shows that is no placeholder. Of those in brackets, only a currency such as `[$€-407]` shows. */
function literalOf(token: string): string {
  if (token.length === 1) return token;
  if (token[0] === "[") return /^\[\$([^\]-]*)/.exec(token)?.[1] ?? "";
  return token[0] === '"' ? token.slice(1, -1) : token[0] === "\\" ? token[1] : token[0] === "_" ? " " : "";
}

function digitFormat(tokens: readonly string[]): NumberFormat {
  const first = tokens.findIndex(isDigit);
  // Fractions and powers of ten are left as plain numbers, which people are likelier to type.
  if (first < 0 || tokens.some((token, i) => /^e[+-]$/i.test(token) || (token === "/" && tokens[i - 1] === "?")))
    return () => undefined;
  const last = tokens.findLastIndex(isDigit);
  const point = tokens.indexOf(".", Math.max(0, first - 1));
  const start = point >= 0 ? Math.min(first, point) : first;
  const hasDecimals = point >= 0 && point < last;
  const whole = tokens.slice(start, hasDecimals ? point : last + 1);
  const decimals = hasDecimals
    ? tokens
        .slice(point, last + 1)
        .filter(isDigit)
        .slice(0, MAX_DECIMALS)
    : [];
  const leastDecimals = decimals.lastIndexOf("0") + 1;
  // Each comma after the last digit divides by a thousand.
  const commas = /^,*/.exec(tokens.slice(last + 1).join(""))?.[0].length ?? 0;
  const scale = (tokens.includes("%") ? 100 : 1) / 1000 ** commas;
  const [prefix, suffix] = [tokens.slice(0, start), tokens.slice(last + 1 + commas)].map((part) =>
    part.map(literalOf).join(""),
  );
  return (value) => {
    const rounded = Math.round(withoutNoise(Math.abs(value) * scale * 10 ** decimals.length));
    if (!Number.isSafeInteger(rounded)) return undefined;
    const digits = (rounded === 0 ? "" : String(rounded)).padStart(decimals.length, "0");
    const split = digits.length - decimals.length;
    const fraction = digits.slice(split).replace(/0+$/, "").padEnd(leastDecimals, "0");
    return `${value < 0 ? "-" : ""}${prefix}${fillMask(whole, digits.slice(0, split))}${fraction && `.${fraction}`}${suffix}`;
  };
}

/** Fills a mask such as `000-0000` from the right. Its first place takes all the digits that are left. */
function fillMask(mask: readonly string[], digits: string): string {
  let shown = "";
  let left = digits.length;
  for (let i = mask.length - 1; i >= 0; i--) {
    if (!isDigit(mask[i])) shown = (mask[i] === "," ? "" : literalOf(mask[i])) + shown;
    else shown = (left > 0 ? digits[--left] : mask[i] === "0" ? "0" : "") + shown;
  }
  shown = digits.slice(0, left) + shown;
  return mask.includes(",") ? shown.replace(/\B(?=(?:\d{3})+$)/g, ",") : shown;
}
