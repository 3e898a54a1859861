// The functions that the parser threads run.
import { sumOf } from "../base/collections.ts";
import type { Document } from "../document/document.ts";
import { type PackedDocument, packDocument, withPackedBlocks } from "../document/packed-document.ts";
import { type ParsedResponse, type ParseRequest, type ParseResult, parseResponse } from "./parse-response.ts";

export { parseResponse };

export async function parseResponses(
  requests: ParseRequest[],
): Promise<{ results: ParseResult[]; transferList: ArrayBuffer[] }> {
  const results: ParseResult[] = [];
  for (const request of requests) results.push(await parseResponse(request));
  return { results, transferList: [moveIntoOneBuffer(results.filter((result) => "links" in result))] };
}

export async function packDocuments(job: { documents: Document[]; language: string }): Promise<PackedDocument[]> {
  const packed: PackedDocument[] = [];
  for (const document of job.documents) packed.push(await packDocument(withPackedBlocks(document), job.language));
  return packed;
}

/** The thread that receives a message allocates, tracks and frees each of its buffers by itself. */
function moveIntoOneBuffer(results: readonly ParsedResponse[]): ArrayBuffer {
  const buffer = new ArrayBuffer(sumOf(results, byteLengthOf));
  let end = 0;
  const moveInto = <Numbers extends Uint8Array | Uint32Array>(place: Numbers, numbers: Numbers): Numbers => {
    place.set(numbers);
    end += place.byteLength;
    return place;
  };
  const moveHashes = (hashes: Uint32Array): Uint32Array =>
    moveInto(new Uint32Array(buffer, end, hashes.length), hashes);
  const moveBytes = (bytes: Uint8Array): Uint8Array => moveInto(new Uint8Array(buffer, end, bytes.length), bytes);
  // The hashes go first, as they must be aligned.
  for (const result of results) {
    result.words = moveHashes(result.words);
    result.shingles = moveHashes(result.shingles);
  }
  for (const result of results) {
    result.body = moveBytes(result.body);
    result.linkTexts = moveBytes(result.linkTexts);
    if (!result.document) continue;
    result.document.bytes = moveBytes(result.document.bytes);
    result.document.blockSummaries = moveBytes(result.document.blockSummaries);
  }
  return buffer;
}

function byteLengthOf({ words, shingles, body, linkTexts, document }: ParsedResponse): number {
  const documentLength = document ? document.bytes.length + document.blockSummaries.length : 0;
  return words.byteLength + shingles.byteLength + body.length + linkTexts.length + documentLength;
}
