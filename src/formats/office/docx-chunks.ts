// An `altChunk` is a whole file of another format, which Word merges into the document when it opens it. Programs
// that make reports or letters often put all their text into one (ECMA-376, part 1, 17.17.2.1).
import { buffer } from "node:stream/consumers";
import { type Block, UnreadableDocumentError } from "../../document/document.ts";
import { type DocumentFile, readAs } from "../readers.ts";
import { formatOfSignature } from "./signatures.ts";
import type { ZipArchive } from "./zip.ts";

/** The chunk's blocks, or why it cannot be read. `readPackage` reads one that is a Word file itself. */
export async function readChunk(
  zip: ZipArchive,
  part: string,
  url: string,
  readPackage: (inner: ZipArchive) => Promise<{ blocks: Block[] }>,
): Promise<Block[] | UnreadableDocumentError> {
  try {
    const body = await buffer(zip.chunks(part));
    if (body.toString("latin1", 0, 4) === "PK\x03\x04") return (await readPackage(await zip.openInner(body))).blocks;
    const file: DocumentFile = { url, body, charset: undefined, type: "txt" };
    const named = /\.x?html?$/i.test(part) ? "office-html" : "text";
    return (await readAs(/\.txt$/i.test(part) ? named : (formatOfSignature(file) ?? named), file)).blocks;
  } catch (error) {
    if (error instanceof UnreadableDocumentError && error.reason === "unreadable") return error;
    throw error;
  }
}
