import { getDocumentProxy } from "unpdf";
import { sumOf } from "../../base/collections.ts";
import { messageOf } from "../../base/errors.ts";
import { parseDate } from "../../document/dates.ts";
import { Unreadable } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { checkSize } from "../limits.ts";
import { statedLanguage, statedTitle } from "../metadata.ts";
import type { DocumentFile, Reading } from "../reading.ts";
import { pdfBlocks } from "./layout.ts";
import { type Line, linesOf } from "./lines.ts";
import { markOutline } from "./outline.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** `D:20240131093000+01'00'`, of which all but the year may be missing. */
const PDF_DATE = /^(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/;

export async function readPdf({ body }: DocumentFile): Promise<Reading> {
  const wanted = new Set<string>();
  const pdf = await open(body, wanted);
  try {
    const { pages, fault } = await readPages(pdf);
    if (pages.every((lines) => lines.length === 0)) {
      if (fault) throw damaged(fault);
      if (wanted.has("cMapUrl"))
        throw new Unreadable(
          "unreadable",
          "its fonts use an East Asian encoding that it does not embed and itsy lacks",
        );
      throw new Unreadable("unreadable", "it has no text, so it is likely scanned; run it through OCR first");
    }
    const { blocks, title } = pdfBlocks(pages, await markOutline(pdf, pages));
    const property = await propertiesOf(pdf);
    return {
      title: statedTitle(property("dc:title")) || statedTitle(property("Title")) || title,
      description: asTitle(property("Subject") || property("dc:description")),
      language: await statedLanguage(property("Language"), blocks),
      date: dateOf(property("CreationDate")) ?? parseDate(property("xmp:createdate")) ?? dateOf(property("ModDate")),
      blocks,
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** `wanted` collects the kinds of data file that pdf.js asks for. None comes with it, and none is fetched. */
async function open(body: Buffer, wanted: Set<string>): Promise<Pdf> {
  class NoDataFiles {
    async fetch({ kind }: { kind: string }): Promise<never> {
      wanted.add(kind);
      throw new Error(`no ${kind}`);
    }
  }
  try {
    // pdf.js takes over the bytes that it is given, and the body is yet to be stored.
    return await getDocumentProxy(new Uint8Array(body), {
      verbosity: 0,
      useWorkerFetch: false,
      BinaryDataFactory: NoDataFiles,
    });
  } catch (error) {
    if (error instanceof Error && error.name === "PasswordException")
      throw new Unreadable("unreadable", "it is encrypted, and needs a password");
    throw damaged(body.length === 0 ? "the file is empty" : error);
  }
}

function damaged(cause: unknown): Unreadable {
  return new Unreadable("unreadable", `it is damaged: ${asTitle(messageOf(cause)).replace(/\.$/, "")}`);
}

/** A page that cannot be read has no lines, and costs the others nothing. */
async function readPages(pdf: Pdf): Promise<{ pages: Line[][]; fault: unknown }> {
  const pages: Line[][] = [];
  let fault: unknown;
  let characters = 0;
  for (let number = 1; number <= pdf.numPages; number++) {
    let lines: Line[] = [];
    try {
      const page = await pdf.getPage(number);
      lines = linesOf((await page.getTextContent()).items.filter((item) => "str" in item));
      page.cleanup();
    } catch (error) {
      fault ??= error;
    }
    characters += sumOf(lines, ({ text }) => text.length);
    checkSize(characters, pages.push(lines));
  }
  return { pages, fault };
}

/** Looks up a name of the information dictionary, or one of XMP. */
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
