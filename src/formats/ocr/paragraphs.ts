// Turns what Tesseract prints into paragraphs.
import { sumOf } from "../../base/collections.ts";
import { oneLine } from "../../document/plain-text.ts";
import { PdfLineJoiner, UNSPACED } from "../pdf/line-joiner.ts";

interface Word {
  text: string;
  /** From 0 to 100. */
  confidence: number;
}

const TABLE = { lineLevel: "4", wordLevel: "5", confidence: 10, text: 11 };
/** Tesseract sees letters in any photograph. A line is kept if it is fairly sure of all, or very sure of one word. */
const MIN_CONFIDENCE = { line: 55, word: 80 };
const MIN_WORD_LENGTH = 3;
const FALSE_SPACE = new RegExp(`(?<=${UNSPACED.source}) (?=${UNSPACED.source})`, "gu");
/** Tesseract often takes each line of Japanese for a paragraph. One that is this long and ends no sentence goes on. */
const UNFINISHED_LINE = /.{14}[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー、]$/u;

/** `output` has a page twice: as a table with a row for each line and word, and as plain text, which has no tabs. */
export function paragraphsOf(output: string): string[] {
  const rows = output.split(/\r?\n/);
  const wordsByLine = wordsByLineIn(rows.filter((row) => row.includes("\t")));
  const lines = rows.filter((row) => !row.includes("\t")).map((row) => oneLine(row).replace(FALSE_SPACE, ""));
  const isAligned = lines.filter(Boolean).length === wordsByLine.length;
  const paragraphs: string[][] = [[]];
  let index = 0;
  for (const line of lines) {
    const last = paragraphs[paragraphs.length - 1];
    if (line === "" && !UNFINISHED_LINE.test(last.at(-1) ?? "")) paragraphs.push([]);
    if (line !== "" && (!isAligned || isLegible(wordsByLine[index++]))) last.push(line);
  }
  const joiner = new PdfLineJoiner([paragraphs.flat().map((text) => ({ text }))]);
  return paragraphs.map((own) => joiner.join(own)).filter(Boolean);
}

function wordsByLineIn(rows: readonly string[]): Word[][] {
  const lines: Word[][] = [];
  for (const cells of rows.map((row) => row.split("\t"))) {
    const text = oneLine(cells[TABLE.text] ?? "");
    if (cells[0] === TABLE.lineLevel) lines.push([]);
    if (cells[0] === TABLE.wordLevel && text) lines.at(-1)?.push({ text, confidence: Number(cells[TABLE.confidence]) });
  }
  return lines.filter((words) => words.length > 0);
}

function isLegible(words: readonly Word[]): boolean {
  const length = sumOf(words, ({ text }) => text.length);
  const mean = sumOf(words, ({ text, confidence }) => text.length * confidence) / length;
  const isSure = ({ text, confidence }: Word): boolean =>
    confidence >= MIN_CONFIDENCE.word && (text.length >= MIN_WORD_LENGTH || UNSPACED.test(text));
  return (mean >= MIN_CONFIDENCE.line && length >= MIN_WORD_LENGTH) || words.some(isSure);
}
