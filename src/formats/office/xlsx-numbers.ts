import { compileFormat, type NumberFormat, withoutNoise } from "./number-format.ts";
import { scanXml } from "./xml.ts";
import type { ZipArchive } from "./zip.ts";

/** Day 0 of Excel's two date systems. The usual one counts a 29 February 1900, and so starts a day early. */
export const EPOCHS = { usual: Date.UTC(1899, 11, 30), from1904: Date.UTC(1904, 0, 1) };

/** ECMA-376, part 1, 18.8.30. Formats 14 and 22 follow the reader's locale, so they are given in ISO 8601. */
const BUILT_IN_CODES: Record<string, string> = {
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  5: "#,##0;(#,##0)",
  6: "#,##0;(#,##0)",
  7: "#,##0.00;(#,##0.00)",
  8: "#,##0.00;(#,##0.00)",
  9: "0%",
  10: "0.00%",
  14: "yyyy-mm-dd",
  15: "d-mmm-yy",
  16: "d-mmm",
  17: "mmm-yy",
  18: "h:mm AM/PM",
  19: "h:mm:ss AM/PM",
  20: "hh:mm",
  21: "hh:mm:ss",
  22: "yyyy-mm-dd hh:mm",
  31: 'yyyy"年"m"月"d"日"',
  32: "hh:mm",
  33: "hh:mm:ss",
  37: "#,##0;(#,##0)",
  38: "#,##0;(#,##0)",
  39: "#,##0.00;(#,##0.00)",
  40: "#,##0.00;(#,##0.00)",
  41: "#,##0;(#,##0)",
  42: "#,##0;(#,##0)",
  43: "#,##0.00;(#,##0.00)",
  44: "#,##0.00;(#,##0.00)",
  45: "mm:ss",
  46: "[h]:mm:ss",
  47: "mm:ss",
};
/**
 * The dates and times of Excel in Chinese, Japanese, Korean and Thai. One id may be a date in one language and a time
 * in another, and a file does not say in which it was written. So they are given in ISO 8601, as their values suggest.
 */
const LOCAL_DATE_IDS = [
  27, 28, 29, 30, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81,
];

const [DATE, TIME, DATE_AND_TIME] = [14, 21, 22].map((id) => compileFormat(BUILT_IN_CODES[id]));
const localDate: NumberFormat = (value, epoch) =>
  (value < 1 ? TIME : Number.isInteger(value) ? DATE : DATE_AND_TIME)(value, epoch);

const BUILT_IN_FORMATS = new Map([
  ...Object.entries(BUILT_IN_CODES).map(([id, code]) => [Number(id), compileFormat(code)] as const),
  ...LOCAL_DATE_IDS.map((id) => [id, localDate] as const),
]);

export function builtInFormat(id: number): NumberFormat | undefined {
  return BUILT_IN_FORMATS.get(id);
}

/** The number format of each cell style. */
export async function readNumberFormats(zip: ZipArchive, part: string): Promise<(NumberFormat | undefined)[]> {
  const byId = new Map<string, NumberFormat>();
  const formats: (NumberFormat | undefined)[] = [];
  await scanXml(zip, part, {
    skipped: new Set(["cellStyleXfs", "dxfs"]),
    open(name, { numFmtId, formatCode = "" }) {
      if (name === "numFmt") byId.set(numFmtId, compileFormat(formatCode));
      else if (name === "xf") formats.push(byId.get(numFmtId) ?? builtInFormat(Number(numFmtId)));
    },
  });
  return formats;
}

export function formatNumber(raw: string, format: NumberFormat | undefined, epoch: number): string {
  const value = Number(raw);
  if (raw === "" || !Number.isFinite(value)) return raw;
  return format?.(value, epoch) ?? (raw.length > 15 ? String(withoutNoise(value)) : raw);
}
