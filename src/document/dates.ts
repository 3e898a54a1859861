const ISO_DATE =
  /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?)?)?$/i;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b/i;
const ZONE = /\d:\d\d(?:\s*[ap]m)?\s*(?:Z|UTC?|GMT|[ECMP][SD]T|[+-]\d\d:?\d\d)/i;

/**
 * Reads an ISO 8601 date, or one that spells its month, as milliseconds. A time without a zone is UTC, so the result is
 * the same on any machine. Anything else, such as the ambiguous 01/02/2024, gives null.
 */
export function parseDate(raw: string): number | null {
  const text = raw.trim().slice(0, 80);
  const iso = ISO_DATE.exec(text.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3"));
  if (iso) return fromIso(iso);
  if (!MONTH_NAME.test(text) || !/\b\d{4}\b|\d:\d\d/.test(text)) return null;
  const time = Date.parse(ZONE.test(text) ? text : `${text} UTC`);
  return Number.isNaN(time) ? null : time;
}

function fromIso([
  ,
  year,
  month = "1",
  day = "1",
  hour = "0",
  minute = "0",
  second = "0",
  fraction = "",
  zone = "Z",
]: string[]): number | null {
  const midnight = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  // Site generators write the year 1 for "no date", and Date.UTC rolls a 31st of February over.
  if (Number(year) < 1000 || midnight.getUTCMonth() !== Number(month) - 1) return null;
  const [, sign, zoneHours = "0", zoneMinutes = "0"] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  const offset = (sign === "-" ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const seconds = (Number(hour) * 60 + Number(minute) - offset) * 60 + Number(second) + Number(`0.${fraction}`);
  return midnight.getTime() + Math.round(seconds * 1000);
}
