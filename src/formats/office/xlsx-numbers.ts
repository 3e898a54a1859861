// A sheet stores dates and percentages as plain numbers. Only the cell's style tells them apart.
import { scanXml } from "./xml.ts";
import type { ZipArchive } from "./zip.ts";

export type NumberKind = "date" | "time" | "percent" | "plain";

const DAY_MS = 86_400_000;
/** The day after 31 December 9999, which is the last that a sheet can show. */
const END_OF_DAYS = 2_958_466;
/** Day 0 of Excel's two date systems. The usual one counts a 29 February 1900, and so starts a day early. */
export const EPOCHS = { usual: Date.UTC(1899, 11, 30), from1904: Date.UTC(1904, 0, 1) };

/** The kind of number that each cell style shows. */
export async function readNumberKinds(zip: ZipArchive, part: string): Promise<NumberKind[]> {
  const custom = new Map<string, NumberKind>();
  const kinds: NumberKind[] = [];
  await scanXml(zip, part, {
    skipped: new Set(["cellStyleXfs", "dxfs"]),
    open(name, { numFmtId, formatCode = "" }) {
      if (name === "numFmt") custom.set(numFmtId, kindOfCode(formatCode));
      else if (name === "xf") kinds.push(custom.get(numFmtId) ?? kindOfBuiltIn(Number(numFmtId)));
    },
  });
  return kinds;
}

/** ECMA-376, part 1, 18.8.30. */
function kindOfBuiltIn(id: number): NumberKind {
  if (id === 9 || id === 10) return "percent";
  if ((id >= 14 && id <= 17) || id === 22) return "date";
  return id >= 18 && id <= 21 ? "time" : "plain";
}

function kindOfCode(code: string): NumberKind {
  const symbols = code.slice(0, 255).replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, "");
  if (/[yd]/i.test(symbols)) return "date";
  if (/h/i.test(symbols)) return "time";
  return symbols.includes("%") ? "percent" : "plain";
}

export function formatNumber(raw: string, kind: NumberKind | undefined, epoch: number): string {
  const value = Number(raw);
  if (raw === "" || !Number.isFinite(value)) return raw;
  if ((kind === "date" || kind === "time") && value >= 0 && value < END_OF_DAYS) {
    const moment = new Date(epoch + Math.round((value * DAY_MS) / 1000) * 1000).toISOString();
    const time = moment.slice(11, 19).replace(/:00$/, "");
    return kind === "time" ? time : `${moment.slice(0, 10)}${time === "00:00" ? "" : ` ${time}`}`;
  }
  // A sheet shows 15 digits and stores 17, so that 0.1 may be written as 0.10000000000000001.
  if (kind === "percent") return `${Number((value * 100).toPrecision(15))}%`;
  return raw.length > 15 ? String(Number(value.toPrecision(15))) : raw;
}
