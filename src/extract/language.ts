import type { Document } from "./document.ts";

const SAMPLE_LENGTH = 1000;

/** `raw` as a lower-case tag such as `pt-br`, or "" if it names no language. */
export function languageTag(raw: string | undefined): string {
  const tag = (raw ?? "").split(",", 1)[0].trim().toLowerCase().replaceAll("_", "-");
  return /^[a-z]{2,3}(?:-[a-z\d]{1,8})*$/.test(tag) && !/^(?:und|zxx|mul)\b/.test(tag) ? tag : "";
}

/** The language that a document's prose is in, or "" if it does not tell. */
export async function detectLanguage({ title, blocks }: Document): Promise<string> {
  let sample = "";
  for (const { kind, text, linked } of blocks) {
    if (kind !== "code" && !linked) sample += ` ${text.slice(0, SAMPLE_LENGTH)}`;
    if (sample.length >= SAMPLE_LENGTH) break;
  }
  const { eld } = await import("eld/extrasmall");
  const result = eld.detect(`${sample} ${title}`);
  return result.isReliable() ? result.language : "";
}
