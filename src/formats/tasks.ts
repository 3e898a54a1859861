// The functions that the parser threads run.
import type { Document } from "../document/document.ts";
import { type PackedDocument, packDocument, withPackedBlocks } from "../document/packed-document.ts";

export { parseResponse } from "./parse-response.ts";

export async function packDocuments(job: { documents: Document[]; language: string }): Promise<PackedDocument[]> {
  const packed: PackedDocument[] = [];
  for (const document of job.documents) packed.push(await packDocument(withPackedBlocks(document), job.language));
  return packed;
}
