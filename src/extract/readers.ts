import { decodeBuffer } from "encoding-sniffer";
import { type Document, Unreadable } from "./document.ts";
import type { DocumentFormat } from "./file-types.ts";
import type { LinkCollector } from "./html/page-links.ts";
import { paragraphsOf } from "./plain-text.ts";

export async function readDocument(
  format: DocumentFormat,
  { body, charset, type }: { url: string; body: Buffer; charset: string | undefined; type: string },
): Promise<Partial<Document> & { links?: LinkCollector }> {
  if (!["text", "code", "markdown", "csv"].includes(format))
    throw new Unreadable("unreadable", `no reader for ${type}`);
  return { blocks: paragraphsOf(decodeBuffer(body, { transportLayerEncodingLabel: charset ?? "utf-8" })) };
}
