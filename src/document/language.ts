import { GenerationalCache } from "../base/generational-cache.ts";

const SHORT_SAMPLE_LENGTH = 100;
/** A few words, such as a product's name, must beat the expected language by this much. */
const SHORT_SAMPLE_MARGIN = 0.25;

/** English prose has one of these about every 30 characters. Other languages share at most two or three of them. */
const ENGLISH_STOP_WORDS = /\b(?:the|of|and|to|for|that|with|this|from|is|are|by|be|or|if)\b/g;
const MAX_CHARACTERS_PER_STOP_WORD = 80;
const MIN_DISTINCT_STOP_WORDS = 4;

/** Such as `java.util.List`, `addFruit` or `max_size`. The detector takes a list of these for French or Catalan. */
const NAME_FROM_CODE = /(?<![\w.])[\w.]*?(?:[a-z][A-Z]|\w[._][a-z])[\w.]*/g;

/** Generated pages often differ only in their names from code. */
const detected = new GenerationalCache<string, string>(1000);

/** `raw` as a lower-case tag such as `pt-br`, or "" if it names no language. */
export function languageTag(raw: string | undefined): string {
  if (!raw) return "";
  const tag = raw.split(",", 1)[0].trim().toLowerCase().replaceAll("_", "-");
  return /^[a-z]{2,3}(?:-[a-z\d]{1,8})*$/.test(tag) && !/^(?:und|zxx|mul)\b/.test(tag) ? tag : "";
}

/** Detects the language of a sample of prose. Returns `expected` if the evidence is weak. */
export async function detectLanguage(sample: string, expected: string): Promise<string> {
  if (expected.startsWith("en") && isPlainlyEnglish(sample)) return expected;
  // A word that is repeated is no more evidence than one that is not.
  const prose = [...new Set(sample.replace(NAME_FROM_CODE, "").match(/\S+/g))].join(" ");
  const key = `${expected} ${prose}`;
  return detected.get(key) ?? detected.set(key, await runDetector(prose, expected));
}

async function runDetector(sample: string, expected: string): Promise<string> {
  const { eld } = await import("eld/extrasmall");
  const result = eld.detect(sample);
  const scores = result.getScores();
  const primary = expected.split("-", 1)[0];
  const margin = scores[result.language] - (scores[primary] ?? 0);
  // However unsure the detector is, a text with no Latin letter is not English.
  const isOtherScript = primary === "en" && result.language !== "" && !/[a-z]/i.test(sample);
  const isClear = result.isReliable() && (sample.length >= SHORT_SAMPLE_LENGTH || margin >= SHORT_SAMPLE_MARGIN);
  return (isClear || isOtherScript) && result.language !== primary ? result.language : expected;
}

/** A fast path: the detector doubles the time to parse a page, and takes 80 MB in each thread that loads it. */
function isPlainlyEnglish(sample: string): boolean {
  const stopWords = sample.match(ENGLISH_STOP_WORDS) ?? [];
  return (
    new Set(stopWords).size >= MIN_DISTINCT_STOP_WORDS &&
    stopWords.length * MAX_CHARACTERS_PER_STOP_WORD >= sample.length &&
    !/[^\P{L}a-zA-Z]/u.test(sample)
  );
}
