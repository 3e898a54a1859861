import { UnreadableDocumentError } from "../../document/document.ts";
import { damaged, encrypted } from "../office/zip.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { isOutOfBounds } from "./bounds.ts";
import { CompoundFile } from "./compound-file.ts";
import { readDoc } from "./doc.ts";
import { readPpt } from "./ppt.ts";
import { blocksOfWorkbook, readXls } from "./xls.ts";

/** Its streams tell which program wrote a compound file, whatever its name is. */
export function readCompoundFile({ body }: DocumentFile): ReaderResult | Promise<ReaderResult> {
  return withinBounds(() => {
    const file = new CompoundFile(body);
    if (file.has("\tDRMContent")) throw new UnreadableDocumentError("unreadable", "it is encrypted with DRM");
    if (file.has("EncryptedPackage")) throw encrypted();
    if (file.has("WordDocument")) return readDoc(file);
    if (file.has("Workbook") || file.has("Book")) return readXls(file);
    if (file.has("PowerPoint Document")) return readPpt(file);
    throw new UnreadableDocumentError("unreadable", "it holds no document of Word, Excel or PowerPoint");
  });
}

export function readBareWorkbook({ body }: DocumentFile): ReaderResult {
  return withinBounds(() => ({ blocks: blocksOfWorkbook(body) }));
}

function withinBounds<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw isOutOfBounds(error) ? damaged("one of its records breaks off") : error;
  }
}
