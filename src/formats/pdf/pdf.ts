import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { definePDFJSModule, getDocumentProxy } from "unpdf";
import { sumOf } from "../../base/collections.ts";
import { messageOf } from "../../base/errors.ts";
import { packageFile } from "../../base/package.ts";
import { parseDate } from "../../document/dates.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { checkSize } from "../limits.ts";
import { languageFromMetadata, titleFromMetadata } from "../metadata.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { withActualText } from "./actual-text.ts";
import { type Annotation, isStamp, textsOfAnnotations } from "./annotations.ts";
import { pdfBlocks } from "./blocks.ts";
import { glyphRunsOf, type PdfPage, wordsDrawnBy } from "./drawing.ts";
import { type Line, linesOf } from "./lines.ts";
import { markOutline } from "./outline.ts";
import { inReadingOrder } from "./reading-order.ts";
import { scannedPagesOf } from "./scanned-pages.ts";
import { hasDoubtfulSpaces, removeFalseSpaces } from "./word-gaps.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** `D:20240131093000+01'00'`, of which all but the year may be missing. */
const PDF_DATE = /^(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/;

export async function readPdf({ body }: DocumentFile): Promise<ReaderResult> {
  const pdf = await open(body);
  try {
    const { pages, annotations, firstError } = await readPages(pdf);
    const scanned = await scannedPagesOf(pdf, pages);
    if ([...pages, ...annotations].every((texts) => texts.length === 0) && (firstError || scanned.length === 0))
      throw damaged(firstError ?? "it has no pages");
    const { blocks, title } = pdfBlocks(pages, annotations, await markOutline(pdf, pages));
    const property = await propertiesOf(pdf);
    return {
      title: titleFromMetadata(property("dc:title")) || titleFromMetadata(property("Title")) || title,
      description: asTitle(property("Subject") || property("dc:description")),
      language: await languageFromMetadata(property("Language"), blocks),
      date: dateOf(property("CreationDate")) ?? parseDate(property("xmp:createdate")) ?? dateOf(property("ModDate")),
      blocks,
      ...(scanned.length > 0 && { scan: { pages: scanned } }),
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** Gives pdf.js the predefined CMaps, without which East Asian text has no letters. It needs no fonts or decoders. */
class CMapFactory {
  async fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
    if (kind !== "cMapUrl") throw new Error(`no ${kind}`);
    return new Uint8Array(await readFile(packageFile(`assets/cmaps/${basename(filename)}`)));
  }
}

async function open(body: Buffer): Promise<Pdf> {
  await definePDFJSModule(() => import("#pdfjs"));
  try {
    // Copied, because pdf.js detaches the buffer that it is given, and the body is still to be stored.
    return await getDocumentProxy(new Uint8Array(body), {
      verbosity: 0,
      // No image is decoded when a page's operators are read.
      maxImageSize: 0,
      useWorkerFetch: false,
      BinaryDataFactory: CMapFactory,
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
      const { items: content } = await page.getTextContent({ includeMarkedContent: true });
      const items = content.filter((item) => "str" in item);
      if (items.some(hasDoubtfulSpaces)) removeFalseSpaces(items, await glyphRunsOf(page).catch(() => []));
      lines = linesOf(inReadingOrder(withActualText(content)));
      notes = await notesOf(page);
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

async function notesOf(page: PdfPage): Promise<string[]> {
  // By default pdf.js leaves out what it would not draw, such as a highlight with no area.
  const annotations: Annotation[] = await page.getAnnotations({ intent: "any" });
  const stamps = annotations.filter(isStamp).map(({ id }) => id);
  const drawn = stamps.length > 0 ? await wordsDrawnBy(page, stamps).catch(() => new Map()) : new Map();
  return textsOfAnnotations(annotations, drawn);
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
