import { decodeBuffer } from "encoding-sniffer";
import { Unreadable } from "./document.ts";

/** The standard stops looking for `<meta charset>` after 1,024 bytes. Browsers look on, and pages rely on it. */
const CHARSET_SEARCH_BYTES = 16_384;

/** Bytes as text. With no `charset`, they are taken for HTML, which may name its own. */
export function decode(body: Buffer, charset: string | undefined): string {
  const maxBytes = charset === undefined ? CHARSET_SEARCH_BYTES : undefined;
  try {
    return decodeBuffer(body, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8", maxBytes });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Unreadable(
      "unreadable",
      `its character encoding${charset ? `, ${charset},` : ""} is one that browsers refuse too; save it as UTF-8`,
    );
  }
}
