// The document of a scan, before and after its pages are read.
import { counted } from "../../base/format.ts";
import type { Block, Document, NameOnlyCause, Scan, ScanPage } from "../../document/document.ts";
import { BlockListBuilder } from "../block-list.ts";

/** What came of reading one page. */
export interface Recognition {
  page: number;
  paragraphs: string[];
  failure: NameOnlyCause | null;
}

const NO_TEXT: NameOnlyCause = { reason: "scan", detail: "Tesseract has found no text in it" };

/** Gives the parts of a document that has `pages` to be read. With no other text, it is found by its name until then. */
export function unreadScan(pages: ScanPage[], hasText: boolean, languages?: string): Partial<Document> {
  const detail = `it is a scan or a picture; ${remedyFor(languages)}`;
  return { scan: { pages, languages }, ...(!hasText && { nameOnly: { reason: "scan", detail } }) };
}

/** For a document that has other text too. */
export function describeUnreadPages({ pages, languages }: Scan): string {
  return `it has ${counted(pages.length, "scanned page")}; ${remedyFor(languages)}`;
}

function remedyFor(languages: string | undefined): string {
  return languages
    ? "Tesseract has yet to read it"
    : "to search its text, install Tesseract if you lack it, and crawl with --ocr eng";
}

export function isSecretPage({ failure }: Recognition): boolean {
  return failure?.reason === "secret";
}

/** Puts each page's recognised text in its place. */
export function withRecognisedText({ scan, nameOnly: _, ...document }: Document, pages: Recognition[]): Document {
  const isPaged = pages.length > 1 || scan?.pages[0].points !== undefined;
  // A stamp on a scan is both text and a part of the picture, where its spaces may be misread.
  const keyOf = (page: number | undefined, text: string): string => `${page} ${text.replaceAll(" ", "")}`;
  const typed = new Set(document.blocks.map(({ page, text }) => keyOf(page, text)));
  const recognised = pages.flatMap(({ page, paragraphs }) =>
    paragraphs
      .filter((text) => !typed.has(keyOf(page, text)))
      .map((text): Block => ({ kind: "text", text, page: isPaged ? page : undefined })),
  );
  const list = new BlockListBuilder();
  for (const block of [...recognised, ...document.blocks].sort((a, b) => (a.page ?? 0) - (b.page ?? 0)))
    list.push({ ...block });
  if (pages.some(isSecretPage)) Object.assign(document, { hasSecret: true, images: [] });
  if (list.blocks.length > 0) return { ...document, blocks: list.blocks, language: "" };
  return { ...document, nameOnly: pages.find(({ failure }) => failure)?.failure ?? NO_TEXT };
}
