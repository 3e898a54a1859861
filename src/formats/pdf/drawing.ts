// What a page's drawing operators tell that its text does not.
import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";
import type { GlyphRun } from "./word-gaps.ts";

export type PdfPage = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;

interface Graphics {
  /** The share of the page that pictures cover. */
  pictureShare: number;
  paths: number;
  hasInvisibleText: boolean;
}

const INVISIBLE_TEXT_MODE = 3;
/** In square points. Paths and text are never drawn at such a scale. */
const MIN_PICTURE_AREA = 100;
/** In thousandths of the font size. */
const MIN_WORD_GAP = 200;

// pdf.js needs this to list a page's operators, and Node 20 lacks it.
if (!("transferToFixedLength" in ArrayBuffer.prototype))
  Object.defineProperty(ArrayBuffer.prototype, "transferToFixedLength", {
    value(this: ArrayBuffer, length?: number): ArrayBuffer {
      return this.slice(0, length);
    },
  });

export async function glyphRunsOf(page: PdfPage): Promise<GlyphRun[]> {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  return argsArray.filter((_, i) => fnArray[i] === OPS.showText).map(([run]) => run);
}

/** The words that each of the annotations with these ids draws. */
export async function wordsDrawnBy(page: PdfPage, ids: readonly string[]): Promise<Map<string, string>> {
  const { OPS } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ intent: "any" });
  const words = new Map(ids.map((id) => [id, ""]));
  let id = "";
  for (const [i, operator] of fnArray.entries()) {
    if (operator === OPS.beginAnnotation) id = argsArray[i][0];
    if (operator !== OPS.showText || !words.has(id)) continue;
    const run: GlyphRun = argsArray[i][0];
    const letters = run.map((glyph) => (typeof glyph !== "number" ? glyph.unicode : glyph < -MIN_WORD_GAP ? " " : ""));
    words.set(id, `${words.get(id)} ${letters.join("")}`);
  }
  return words;
}

/**
 * Pictures are not decoded, and so are not among the operators. But each is drawn into the unit square, and is known by
 * the transform that enlarges that.
 */
export async function graphicsOf(page: PdfPage): Promise<Graphics> {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const savedScales: number[] = [];
  // `scale` is the area of the unit square. `placed` is that too, until something other than a picture is drawn.
  let [scale, placed, area, paths] = [1, 0, 0, 0];
  for (const [i, operator] of fnArray.entries()) {
    const isForm = operator === OPS.paintFormXObjectBegin;
    if (operator === OPS.save || isForm) savedScales.push(scale);
    if (operator === OPS.transform || isForm) {
      const [a, b, c, d] = (isForm ? argsArray[i][0] : argsArray[i]) ?? [1, 0, 0, 1];
      scale *= Math.abs(a * d - b * c);
      placed = scale;
    } else if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) {
      if (placed >= MIN_PICTURE_AREA) area += placed;
      [scale, placed] = [savedScales.pop() ?? 1, 0];
    } else if (operator === OPS.showText) placed = 0;
    // A path that only ends is for clipping.
    else if (operator === OPS.constructPath && argsArray[i][0] !== OPS.endPath) [placed, paths] = [0, paths + 1];
  }
  if (placed >= MIN_PICTURE_AREA) area += placed;
  const [left, bottom, right, top] = page.view;
  const hasInvisibleText = fnArray.some(
    (operator, i) => operator === OPS.setTextRenderingMode && argsArray[i][0] === INVISIBLE_TEXT_MODE,
  );
  return { pictureShare: area / ((right - left) * (top - bottom)), paths, hasInvisibleText };
}
