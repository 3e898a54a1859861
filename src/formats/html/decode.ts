import { firstHeader } from "../../document/headers.ts";
import { decode } from "../decode.ts";
import { XHTML } from "../file-types.ts";
import { fileTypeOf, parseMediaType, type Resource } from "../media-type.ts";
import { xhtmlToHtml } from "./xhtml.ts";

/** A page's markup as HTML, whether it came as that or as XHTML. `rendered` is read in place of the body. */
export function decodeHtml(page: Resource & { body: Buffer }, rendered?: string): string {
  const { charset, format } = parseMediaType(firstHeader(page.headers, "content-type"));
  const markup = rendered ?? decode(page.body, charset);
  const isXhtml = format === "xml" || fileTypeOf(page)?.mediaTypes[0] === XHTML || /^\s*<\?xml\s/.test(markup);
  return isXhtml ? xhtmlToHtml(markup) : markup;
}
