import type { DigestRequest } from "../extract/digest.ts";
import { fileTypeOf } from "../extract/media-type.ts";

/** Text cannot expand, so a small file of it is as safe as a web page. */
const MAX_SHARED_TEXT_BYTES = 256 * 1024;

/** Whether reading it could cost so much that it must not share a thread with other pages. */
export function needsSandbox(request: DigestRequest): boolean {
  const format = request.nameOnly || request.asAsset ? undefined : fileTypeOf(request)?.format;
  if (format === undefined || format === "html") return false;
  const isText = format === "text" || format === "code" || format === "csv" || format === "markdown";
  return !isText || request.body.length > MAX_SHARED_TEXT_BYTES;
}
