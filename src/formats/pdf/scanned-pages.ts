// Which pages of a PDF are scans.
import { sumOf } from "../../base/collections.ts";
import type { ScanPage } from "../../document/document.ts";
import { MAX_SCAN_PAGES } from "../ocr/limits.ts";
import { graphicsOf, type PdfPage } from "./drawing.ts";
import type { Line } from "./lines.ts";

/** A scanner, a fax machine or a court may add a line of true text to a scan. */
const MAX_STAMP_CHARACTERS = 120;
/** The share of a page that its pictures cover. */
const MIN_PICTURE_SHARE = { withoutText: 0.05, withStamp: 0.7 };
/** Some printers' drivers draw each letter as a path. */
const MIN_OUTLINED_LETTERS = 40;

/** `lines` has each page's text. In a file with none at all, every page counts. */
export async function scannedPagesOf(
  pdf: { getPage(number: number): Promise<PdfPage> },
  lines: readonly Line[][],
): Promise<ScanPage[]> {
  const hasText = lines.some(({ length }) => length > 0);
  const scanned: ScanPage[] = [];
  for (const [i, own] of lines.entries()) {
    const characters = sumOf(own, ({ text }) => text.length);
    if (characters > MAX_STAMP_CHARACTERS || scanned.length === MAX_SCAN_PAGES) continue;
    const page = await pdf.getPage(i + 1).catch(() => null);
    if (page && (!hasText || (await isScanned(page, characters).catch(() => false))))
      scanned.push({ number: i + 1, points: longerSideOf(page) });
    page?.cleanup();
  }
  return scanned;
}

async function isScanned(page: PdfPage, characters: number): Promise<boolean> {
  const { pictureShare, paths, hasInvisibleText } = await graphicsOf(page);
  if (characters === 0) return pictureShare >= MIN_PICTURE_SHARE.withoutText || paths >= MIN_OUTLINED_LETTERS;
  // Invisible text over a picture is what another program has recognised.
  return pictureShare >= MIN_PICTURE_SHARE.withStamp && !hasInvisibleText;
}

function longerSideOf({ view: [left, bottom, right, top], userUnit }: PdfPage): number {
  return Math.round(Math.max(right - left, top - bottom) * userUnit);
}
