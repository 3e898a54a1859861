// Which pictures are taken for scans.
import type { Document } from "../../document/document.ts";
import { firstHeader, type HttpHeaders } from "../../document/headers.ts";
import { extensionOfName } from "../file-types.ts";
import { fileNameOf, parseMediaType } from "../media-type.ts";
import type { ParseRequest } from "../parse-response.ts";
import { MAX_SCAN_PAGES } from "./limits.ts";
import { pagesOfPicture, pictureTypeOf } from "./pictures.ts";
import { unreadScan } from "./scan-document.ts";

const EXTENSION = /^(?:png|jpe?g|jpe|jfif|tiff?|bmp|gif|webp)$/;
/** Browsers do not show these, so they are never among a page's images. */
const UNSHOWN_EXTENSION = /^(?:tiff?|bmp)$/;
const MEDIA_TYPE = /^image\/(?:x-)?(?:png|p?jpe?g|tiff?|(?:ms-)?bmp|gif|webp)$/;
/** In pixels. An icon or a rule has no room for a line of text. */
const MIN_SIDE = { shorter: 16, longer: 100 };

export function hasScanName(name: string): boolean {
  return EXTENSION.test(extensionOfName(name));
}

export function isScanMediaType(headers: HttpHeaders): boolean {
  return MEDIA_TYPE.test(parseMediaType(firstHeader(headers, "content-type")).essence);
}

/** For a file that is of no other known type. */
export function isPictureToRead({ url, headers, body, extractOptions }: ParseRequest): boolean {
  return (
    extractOptions.ocr !== undefined && (pictureTypeOf(body) !== undefined || hasScanName(fileNameOf(url, headers)))
  );
}

/** The parts of a picture's document, or null for an icon. It throws if the file is no picture. */
export function pictureScanOf(file: Buffer, name: string, languages: string | undefined): Partial<Document> | null {
  const pages = pagesOfPicture(file)
    .slice(0, MAX_SCAN_PAGES)
    .flatMap((sides, i) =>
      Math.min(...sides) >= MIN_SIDE.shorter && Math.max(...sides) >= MIN_SIDE.longer ? { number: i + 1 } : [],
    );
  const type = hasScanName(name) ? extensionOfName(name) : pictureTypeOf(file);
  return pages.length === 0 ? null : { type, ...unreadScan(pages, false, languages) };
}

/** Marks a picture that is left unopened for want of `--ocr`, so that it is counted. */
export function unreadPicture({
  url,
  headers,
  images = [],
  nameOnly,
  extractOptions,
}: ParseRequest): Partial<Document> {
  const name = fileNameOf(url, headers);
  const isPicture = images.length > 0 ? hasScanName(name) : UNSHOWN_EXTENSION.test(extensionOfName(name));
  const isUnread = isPicture && nameOnly?.reason === "unsupported-type" && extractOptions.ocr === undefined;
  return isUnread ? unreadScan([], false) : {};
}
