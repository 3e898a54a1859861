import { isUtf8 } from "node:buffer";
import { firstHeader } from "../../document/headers.ts";
import { decode, encodingOf } from "../decode.ts";
import { XHTML } from "../file-types.ts";
import { fileTypeOf, parseMediaType, type Resource } from "../media-type.ts";
import type { HtmlSource } from "./kernel.ts";

const BYTE_ORDER_MARK = Buffer.from("\ufeff");
const PROLOGUE_BYTES = 256;

export interface HtmlResponse extends Resource {
  body: Buffer;
  /** The markup after the page's scripts have run, which replaces the body. */
  rendered?: string;
}

/** The markup of an HTML or XHTML response, and the encoding of its body. UTF-8 is parsed as it is. */
export function htmlSourceOf(page: HtmlResponse): HtmlSource & { encoding: string } {
  const { body, rendered } = page;
  const { charset, format } = parseMediaType(firstHeader(page.headers, "content-type"));
  const encoding = encodingOf(body, charset);
  const markup = rendered ?? (encoding === "UTF-8" && isUtf8(body) ? withoutMark(body) : decode(body, charset));
  const prologue = typeof markup === "string" ? markup : markup.toString("latin1", 0, PROLOGUE_BYTES);
  const isXhtml = format === "xml" || fileTypeOf(page)?.mediaTypes[0] === XHTML || /^\s*<\?xml\s/.test(prologue);
  return { markup, isXhtml, encoding };
}

function withoutMark(body: Buffer): Buffer {
  return BYTE_ORDER_MARK.equals(body.subarray(0, BYTE_ORDER_MARK.length))
    ? body.subarray(BYTE_ORDER_MARK.length)
    : body;
}
