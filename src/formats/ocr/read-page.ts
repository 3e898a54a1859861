import { type ScanPage, UnreadableDocumentError } from "../../document/document.ts";
import { MAX_OCR_PAGE_MS, MAX_SCAN_PIXELS } from "./limits.ts";
import { pagesOfPicture } from "./pictures.ts";
import { failure, runProgram } from "./programs.ts";
import type { Tesseract } from "./tesseract.ts";

const DOTS_PER_POINT = 300 / 72;
/** A sheet of A3 at 300 dpi is just below this. Larger pages are drawn at less. */
const MAX_DRAWN_SIDE = 5000;

/** The paragraphs on one page of a picture or a PDF. */
export async function readScanPage(
  tesseract: Tesseract,
  file: Buffer,
  { number, points }: ScanPage,
  signal: AbortSignal,
): Promise<string[]> {
  if (points !== undefined) return tesseract.read(await drawPdfPage(file, number, points, signal), 1, signal);
  const [width, height] = pagesOfPicture(file)[number - 1];
  if (width * height > MAX_SCAN_PIXELS)
    throw new UnreadableDocumentError("too-large", `it has more than ${MAX_SCAN_PIXELS / 1e6} million pixels`);
  return tesseract.read(file, number, signal);
}

/** As a portable greymap. Annotations are left out, since their text has been read already. */
async function drawPdfPage(file: Buffer, number: number, points: number, signal: AbortSignal): Promise<Buffer> {
  const side = Math.max(1, Math.min(Math.round(points * DOTS_PER_POINT), MAX_DRAWN_SIDE));
  const args = ["-gray", "-cropbox", "-hide-annotations", "-f", number, "-l", number, "-scale-to", side, "-"];
  const run = { signal, timeoutMs: MAX_OCR_PAGE_MS };
  const { stdout, stderr } = await runProgram("pdftoppm", args.map(String), file, run);
  if (stdout.toString("latin1", 0, 2) !== "P5") throw failure("pdftoppm", stderr);
  return stdout;
}
