import { firstHeader, type HttpHeaders } from "../../document/headers.ts";
import { extensionOf } from "../../url/parts.ts";
import { parseMediaType } from "../media-type.ts";

const ASSET_TYPE = /^(?:image|font)\/|^text\/css$|^(?:text|application)\/(?:x-)?(?:javascript|ecmascript|font)/;

/** Whether a response is an image, a font, a style sheet or a script. */
export function isAssetType(headers: HttpHeaders): boolean {
  return ASSET_TYPE.test(parseMediaType(firstHeader(headers, "content-type")).essence);
}

export function isStyleSheet(url: string, headers: HttpHeaders): boolean {
  return parseMediaType(firstHeader(headers, "content-type")).essence === "text/css" || extensionOf(url) === "css";
}
