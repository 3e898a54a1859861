// The readers follow a file's offsets as they are, and leave it to `Buffer` to notice one that leads outside.
import { codeOf } from "../../base/errors.ts";
import { UnreadableDocumentError } from "../../document/document.ts";

export function isOutOfBounds(error: unknown): boolean {
  return codeOf(error) === "ERR_OUT_OF_RANGE" || codeOf(error) === "ERR_BUFFER_OUT_OF_BOUNDS";
}

/** Reads a part without which the text is still worth having, such as the properties or the styles. */
export function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isOutOfBounds(error) || (error instanceof UnreadableDocumentError && error.reason === "unreadable"))
      return undefined;
    throw error;
  }
}
