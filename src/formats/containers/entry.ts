import { isSystemError } from "../../base/errors.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import type { ByteStream } from "./bytes.ts";

/** One file or message, as its container's format lists it. Its content can be read until the next is asked for. */
export interface Entry {
  /** With `/` between folders. */
  name: string;
  date: number | null;
  /** Null if only reading it tells. */
  size: number | null;
  content: ByteStream;
  /** Where a message starts in its mailbox. */
  offset?: number;
}

/** What a library's error means for the file. An error that is no fault of the file's format stays as it is. */
export function asDamage(error: unknown, how: string): unknown {
  const isAbort = error instanceof Error && error.name === "AbortError";
  if (error instanceof UnreadableDocumentError || isSystemError(error) || isAbort) return error;
  return new UnreadableDocumentError("unreadable", `it is damaged: ${how}`);
}
