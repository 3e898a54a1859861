// The eras and weekdays that Excel's date formats have in East Asia (ECMA-376, part 1, 18.8.31).

export type DateLocale = "ja" | "ko" | "zh-CN" | "zh-TW";

/** By the last digits of Windows' language ids. */
const LOCALES: Record<string, DateLocale | undefined> = { 411: "ja", 412: "ko", 804: "zh-CN", 404: "zh-TW" };
/** The latest comes first. Each has its names for `g`, `gg` and `ggg`. */
const JAPANESE_ERAS = [
  { start: new Date("2019-05-01"), names: ["R", "令", "令和"] },
  { start: new Date("1989-01-08"), names: ["H", "平", "平成"] },
  { start: new Date("1926-12-25"), names: ["S", "昭", "昭和"] },
  { start: new Date("1912-07-30"), names: ["T", "大", "大正"] },
  { start: new Date("1868-10-23"), names: ["M", "明", "明治"] },
];
const YEAR_BEFORE_REPUBLIC_OF_CHINA = 1911;

/** The language that a format names, as in `[$-411]`. */
export function localeOf(codes: readonly string[]): DateLocale | undefined {
  return codes.map((code) => LOCALES[/^\[\$.*-.*(\d{3})\]$/.exec(code)?.[1] ?? ""]).find(Boolean);
}

export function eraOf(date: Date): (typeof JAPANESE_ERAS)[number] {
  return JAPANESE_ERAS.find(({ start }) => start <= date) ?? JAPANESE_ERAS[JAPANESE_ERAS.length - 1];
}

export function yearOfEra(date: Date, locale: DateLocale | undefined): number {
  if (locale === "ja") return date.getUTCFullYear() - eraOf(date).start.getUTCFullYear() + 1;
  return date.getUTCFullYear() - (locale === "zh-TW" ? YEAR_BEFORE_REPUBLIC_OF_CHINA : 0);
}

export function weekdayOf(date: Date, isLong: boolean, locale: DateLocale = "ja"): string {
  const [days, long] =
    locale === "ja"
      ? ["日月火水木金土", "_曜日"]
      : locale === "ko"
        ? ["일월화수목금토", "_요일"]
        : ["日一二三四五六", "星期_"];
  const day = days[date.getUTCDay()];
  return isLong ? long.replace("_", day) : day;
}
