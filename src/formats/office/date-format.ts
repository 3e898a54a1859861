// A sheet stores a date or a time as a number of days. Only the cell's format tells it from other numbers.
import { eraOf, localeOf, weekdayOf, yearOfEra } from "./east-asian-dates.ts";

export type DateFormat = (value: number, epoch: number) => string | undefined;

const DAY_SECONDS = 86_400;
/** The day after 31 December 9999, which is the last that a sheet can show. */
const END_OF_DAYS = 2_958_466;
const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** Shows a date as its format's `tokens` say, and then in ISO 8601, so that one query finds it in every sheet. */
export function dateFormat(tokens: readonly string[], literalOf: (token: string) => string): DateFormat {
  const codes = tokens.map((token) => token.toLowerCase());
  const units = codes.map((code) => /^\[?([ymdhseg]|a(?=aa))\1*\]?$/.exec(code)?.[1] ?? "");
  // An `m` is a minute after an hour or before a second, and otherwise a month.
  const isMinute = units.map(
    (_, i) => units.slice(0, i).findLast(Boolean) === "h" || units.slice(i + 1).find(Boolean) === "s",
  );
  const hasDay = units.some((unit) => /[ydega]/.test(unit));
  const locale = localeOf(codes);
  const hasTwelveHours = codes.includes("am/pm") || codes.includes("上午/下午");
  return (value, epoch) => {
    if (value < 0 || value >= END_OF_DAYS) return undefined;
    const seconds = Math.round(value * DAY_SECONDS);
    const date = new Date(epoch + seconds * 1000);
    const hour = date.getUTCHours();
    const pieces = codes.map((code, i) => {
      const padded = (number: number): string => String(number).padStart(Math.min(code.length, 2), "0");
      const named = (name: string): string => (code.length === 3 ? name.slice(0, 3) : name);
      if (code === "am/pm") return hour < 12 ? "AM" : "PM";
      if (code === "上午/下午") return hour < 12 ? "上午" : "下午";
      if (units[i] === "g") return eraOf(date).names[Math.min(code.length, 3) - 1];
      if (units[i] === "e") return padded(yearOfEra(date, units.includes("g") ? "ja" : locale));
      if (units[i] === "a") return weekdayOf(date, code.length === 4, locale);
      if (units[i] === "") return literalOf(tokens[i]);
      if (code[0] === "[") return Math.floor(seconds / (units[i] === "h" ? 3600 : units[i] === "m" ? 60 : 1));
      if (units[i] === "y") return String(date.getUTCFullYear()).slice(code.length > 2 ? 0 : 2);
      if (units[i] === "d") return code.length > 2 ? named(WEEKDAYS[date.getUTCDay()]) : padded(date.getUTCDate());
      if (units[i] === "h") return padded(hasTwelveHours ? hour % 12 || 12 : hour);
      if (units[i] === "s") return padded(date.getUTCSeconds());
      if (code.length > 2) return named(MONTHS[date.getUTCMonth()]);
      return padded(isMinute[i] ? date.getUTCMinutes() : date.getUTCMonth() + 1);
    });
    const [shown, day] = [pieces.join(""), date.toISOString().slice(0, 10)];
    return hasDay && !shown.includes(day) ? `${shown} (${day})` : shown;
  };
}
