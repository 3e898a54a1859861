import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { sumOf } from "../../base/collections.ts";
import { messageOf } from "../../base/errors.ts";
import { parseDate } from "../../document/dates.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { checkSize } from "../limits.ts";
import { languageFromMetadata, titleFromMetadata } from "../metadata.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { textOfAnnotation } from "./annotations.ts";
import { pdfBlocks } from "./blocks.ts";
import { type Line, linesOf } from "./lines.ts";
import { markOutline } from "./outline.ts";
import { type GlyphRun, hasDoubtfulSpaces, removeFalseSpaces } from "./word-gaps.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type PdfPage = Awaited<ReturnType<Pdf["getPage"]>>;

/** `D:20240131093000+01'00'`, of which all but the year may be missing. */
const PDF_DATE = /^(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/;

// pdf.js needs this to list a page's operators, and Node 20 lacks it.
if (!("transferToFixedLength" in ArrayBuffer.prototype))
  Object.defineProperty(ArrayBuffer.prototype, "transferToFixedLength", {
    value(this: ArrayBuffer, length?: number): ArrayBuffer {
      return this.slice(0, length);
    },
  });

export async function readPdf({ body }: DocumentFile): Promise<ReaderResult> {
  const missingData = new Set<string>();
  const pdf = await open(body, missingData);
  try {
    const { pages, annotations, firstError } = await readPages(pdf);
    if ([...pages, ...annotations].every((texts) => texts.length === 0)) {
      if (firstError) throw damaged(firstError);
      if (missingData.has("cMapUrl"))
        throw new UnreadableDocumentError(
          "unreadable",
          "its fonts use an East Asian encoding that it does not embed and itsy lacks",
        );
      throw new UnreadableDocumentError(
        "unreadable",
        "it has no text, so it is likely scanned; run it through OCR first",
      );
    }
    const { blocks, title } = pdfBlocks(pages, annotations, await markOutline(pdf, pages));
    const property = await propertiesOf(pdf);
    return {
      title: titleFromMetadata(property("dc:title")) || titleFromMetadata(property("Title")) || title,
      description: asTitle(property("Subject") || property("dc:description")),
      language: await languageFromMetadata(property("Language"), blocks),
      date: dateOf(property("CreationDate")) ?? parseDate(property("xmp:createdate")) ?? dateOf(property("ModDate")),
      blocks,
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** pdf.js ships without font and CMap data, and none is fetched. `missingData` records the kinds it asked for. */
async function open(body: Buffer, missingData: Set<string>): Promise<Pdf> {
  class NullPdfResourceFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      missingData.add(kind);
      throw new Error(`no ${kind}`);
    }
  }
  try {
    // Copied, because pdf.js detaches the buffer that it is given, and the body is still to be stored.
    return await getDocumentProxy(new Uint8Array(body), {
      verbosity: 0,
      // No image is decoded when a page's operators are read.
      maxImageSize: 0,
      useWorkerFetch: false,
      BinaryDataFactory: NullPdfResourceFactory,
    });
  } catch (error) {
    if (error instanceof Error && error.name === "PasswordException")
      throw new UnreadableDocumentError("unreadable", "it is encrypted, and needs a password");
    throw damaged(body.length === 0 ? "the file is empty" : error);
  }
}

function damaged(cause: unknown): UnreadableDocumentError {
  return new UnreadableDocumentError("unreadable", `it is damaged: ${asTitle(messageOf(cause)).replace(/\.$/, "")}`);
}

/** A damaged page gives no lines and does not fail the others. `firstError` is the first such page's error. */
async function readPages(pdf: Pdf): Promise<{ pages: Line[][]; annotations: string[][]; firstError: unknown }> {
  const pages: Line[][] = [];
  const annotations: string[][] = [];
  let firstError: unknown;
  let characters = 0;
  for (let number = 1; number <= pdf.numPages; number++) {
    let lines: Line[] = [];
    let notes: string[] = [];
    try {
      const page = await pdf.getPage(number);
      const items = (await page.getTextContent()).items.filter((item) => "str" in item);
      if (items.some(hasDoubtfulSpaces)) removeFalseSpaces(items, await glyphRunsOf(page).catch(() => []));
      lines = linesOf(items);
      notes = (await page.getAnnotations()).map(textOfAnnotation).filter((text) => text.trim() !== "");
      page.cleanup();
    } catch (error) {
      firstError ??= error;
    }
    characters += sumOf(lines, ({ text }) => text.length) + sumOf(notes, (text) => text.length);
    annotations.push(notes);
    checkSize(characters, pages.push(lines));
  }
  return { pages, annotations, firstError };
}

async function glyphRunsOf(page: PdfPage): Promise<GlyphRun[]> {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  return argsArray.filter((_, i) => fnArray[i] === OPS.showText).map(([run]) => run);
}

/** Returns a lookup for keys of the information dictionary and of the XMP metadata. */
async function propertiesOf(pdf: Pdf): Promise<(name: string) => string> {
  const { info, metadata } = (await pdf.getMetadata().catch(() => null)) ?? {};
  return (name) => {
    const value: unknown = (info as Record<string, unknown> | undefined)?.[name] ?? metadata?.get(name);
    return typeof value === "string" ? value : "";
  };
}

function dateOf(raw: string): number | null {
  const [
    ,
    year,
    month = "01",
    day = "01",
    hour = "00",
    minute = "00",
    second = "00",
    zone = "+00",
    zoneMinutes = "00",
  ] = PDF_DATE.exec(raw) ?? [];
  return year ? parseDate(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone}:${zoneMinutes}`) : null;
}
