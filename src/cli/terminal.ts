import { once } from "node:events";
import { grouped } from "../base/format.ts";
import { toJson } from "../export/lines.ts";

/** Text from a page, a file or a query, without the characters that could steer a terminal or reorder its line. */
export function safe(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

export type Style = (text: string) => string;

export function stylesFor(stream: NodeJS.WriteStream): Record<"bold" | "dim" | "link" | "mark" | "bad", Style> {
  const style = (on: string, off: string): Style =>
    stream.isTTY && stream.hasColors() ? (text) => `\x1b[${on}m${text}\x1b[${off}m` : (text) => text;
  return {
    bold: style("1", "22"),
    dim: style("2", "22"),
    link: style("36", "39"),
    mark: style("1;33", "22;39"),
    bad: style("31", "39"),
  };
}

/** Waits if the reader is behind, so that a long export needs no memory. */
export async function print(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, "drain");
}

export function printJson(value: unknown): Promise<void> {
  return print(toJson(value));
}

/** One line for a person, on stderr. */
export function say(message: string): void {
  process.stderr.write(`${safe(message.replace(/\s*\n\s*/g, " "))}\n`);
}

/** "310 out-of-scope, 4 robots" */
export function byReason(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([reason, count]) => `${grouped(count)} ${safe(reason)}`)
    .join(", ");
}
