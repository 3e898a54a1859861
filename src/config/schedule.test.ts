import { expect, onTestFinished, test, vi } from "vitest";
import { parseSchedule } from "./schedule.ts";

function timesAfter(start: string, text: string, count: number): string[] {
  const schedule = parseSchedule(text);
  let time = Date.parse(start);
  return Array.from({ length: count }, () => {
    time = schedule?.(time) ?? 0;
    return new Date(time).toISOString().slice(5, 16);
  });
}

test("a time of day is local, and comes once on the days that daylight saving skips or repeats it", () => {
  vi.stubEnv("TZ", "Europe/Berlin");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(timesAfter("2027-03-26T12:00Z", "02:30", 3)).toEqual(["03-27T01:30", "03-28T01:00", "03-29T00:30"]);
  expect(timesAfter("2027-10-30T12:00Z", "2:30", 2)).toEqual(["10-31T00:30", "11-01T01:30"]);
  expect(timesAfter("2027-10-31T01:10Z", "2:30", 1)).toEqual(["11-01T01:30"]);
  expect(timesAfter("2027-01-01T12:00Z", "0 2 * * MON-FRI", 2)).toEqual(["01-04T01:00", "01-05T01:00"]);
  expect(timesAfter("2027-01-01T12:00Z", "@daily", 1)).toEqual(["01-01T23:00"]);
  expect(timesAfter("2027-03-27T12:00Z", "24h", 1)).toEqual(["03-28T12:00"]);
});

test.each([
  "",
  "0",
  "500ms",
  "24:00",
  "2pm",
  "0 2 30 2 *",
  "* * * * * *",
  "61 * * * *",
  "2030-01-01T02:00:00",
  "@reboot",
])("%j is no schedule", (text) => expect(parseSchedule(text)).toBeNull());
