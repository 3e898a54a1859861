import { parseDate } from "../../document/dates.ts";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const TIME = String.raw`(?<hour>\d\d?)[:.](?<minute>\d\d?)(?:[:.](?<second>\d\d?))?(?: ?(?<half>[ap])m\b)?`;
/** RFC 5322 with its obsolete forms, and then the C library's `ctime`, which an mbox's "From " line has. */
const FORMS = [
  new RegExp(String.raw`\b(?<day>\d\d?)[ -](?<month>[a-z]{3})[a-z]*[ .,-]+(?<year>\d{2,4}),? ${TIME}(?<zone>.*)`),
  new RegExp(String.raw`\b(?<month>[a-z]{3})[a-z]* (?<day>\d\d?) ${TIME}(?<zone> \S+)? (?<year>\d{4})\b`),
];
/** Some programs wrote the date as their locale does. With dots, the day always comes first. */
const DOTTED_DAY = /(?<![\d.])(\d\d?)\.(\d\d?)\.(?=\d{4} )/;
/** Hours east of Greenwich. Any other name counts as UTC, as RFC 5322 asks. */
const ZONES = new Map(
  Object.entries({
    ...{ est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7, bst: 1, cet: 1, met: 1, mez: 1 },
    ...{ cest: 2, mest: 2, mesz: 2, eet: 2, eest: 3, msk: 3, msd: 4, jst: 9, kst: 9 },
  }),
);
/** An earlier date comes from a clock that was never set, and a later one from a wrong one. */
const PLAUSIBLE = { from: Date.UTC(1971, 0), to: Date.UTC(2100, 0) };
const MAX_LENGTH = 200;

/** The time in a `Date` field, at the end of a `Received` field or in a "From " line. */
export function parseMailDate(value: string): number | null {
  const spelled = (_: string, day: string, month: string): string => `${day} ${MONTHS[Number(month) - 1]} `;
  const text = value.slice(-MAX_LENGTH).replace(/\s+/g, " ").replace(DOTTED_DAY, spelled).toLowerCase();
  const parts = FORMS.map((form) => form.exec(text)?.groups).find((groups) => groups && MONTHS.includes(groups.month));
  return plausibleDate(parts ? timeOf(parts) : parseDate(text));
}

export function plausibleDate(time: number | null): number | null {
  return time !== null && time >= PLAUSIBLE.from && time < PLAUSIBLE.to ? time : null;
}

function timeOf({ year, month, day, hour, minute, second = "0", half, zone = "" }: Record<string, string>): number {
  // Programs that counted years from 1900 wrote 100 for 2000.
  const fullYear = Number(year) + (Number(year) < 50 ? 2000 : Number(year) < 1000 ? 1900 : 0);
  const hours = half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : Number(hour);
  return Date.UTC(fullYear, MONTHS.indexOf(month), Number(day), hours, Number(minute) - offsetOf(zone), Number(second));
}

/** In minutes. */
function offsetOf(zone: string): number {
  const [, sign, hours, minutes] = /([+-])(\d\d?):?(\d\d)/.exec(zone) ?? [];
  if (sign) return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  return 60 * ((ZONES.get(/[a-z]+/.exec(zone)?.[0] ?? "") ?? 0) + Number(zone.includes("dst")));
}
