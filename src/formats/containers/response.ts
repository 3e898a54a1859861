import { firstHeader, type HttpHeaders } from "../../document/headers.ts";
import { extensionOfName, fileTypeOfMediaType } from "../file-types.ts";
import { fileNameOf, parseMediaType, type Resource } from "../media-type.ts";
import { bytesInMemory } from "./bytes.ts";
import {
  type ContainerFormat,
  containerFormatOf,
  containerFormatOfMediaType,
  containerFormatOfName,
  HEAD_BYTES,
  mayBeContainer,
} from "./container-types.ts";
import type { Container } from "./members.ts";

/** What the headers and the name say that a response is. A program or a document may be sent as a zip too. */
export function declaredFormatOf(url: string, headers: HttpHeaders): ContainerFormat | undefined {
  const { essence } = parseMediaType(firstHeader(headers, "content-type"));
  const name = fileNameOf(url, headers);
  if (essence !== "text/plain" && fileTypeOfMediaType(essence)) return undefined;
  const labelled = containerFormatOfMediaType(essence);
  const isOtherZip = labelled === "zip" && !/^(?:php|pl|cgi|aspx?|jsp|\d*)$/.test(extensionOfName(name));
  return containerFormatOfName(name) ?? (isOtherZip ? undefined : labelled);
}

export function containerInResponse({ url, headers, body }: Resource): Container | null {
  const { essence, format: label } = parseMediaType(firstHeader(headers, "content-type"));
  if (label === "html") return null;
  const [name, declared] = [fileNameOf(url, headers), declaredFormatOf(url, headers)];
  if (!declared && !((label === "unlabelled" || essence === "text/plain") && mayBeContainer(name))) return null;
  const format = containerFormatOf(Buffer.from(body.subarray(0, HEAD_BYTES)), declared);
  return format ? { name, format, bytes: bytesInMemory(body) } : null;
}
