import { MIMEType } from "node:util";

/** `unlabelled` is what servers call a file that they know nothing about, and may be anything. */
export type Format = "html" | "text" | "xml" | "gzip" | "unlabelled" | "other";

export interface MediaType {
  essence: string;
  charset: string | undefined;
  format: Format;
}

export function parseMediaType(header = ""): MediaType {
  try {
    const { essence, params } = new MIMEType(header);
    return { essence, charset: params.get("charset") ?? undefined, format: formatOf(essence) };
  } catch {
    return { essence: "", charset: undefined, format: "unlabelled" };
  }
}

function formatOf(essence: string): Format {
  if (essence === "text/html" || essence === "application/xhtml+xml") return "html";
  if (essence === "text/plain") return "text";
  if (/^(?:text|application)\/(?:(?:x-)?(?:rss|atom|rdf)\+)?xml$/.test(essence)) return "xml";
  if (/^application\/(?:x-)?gzip$/.test(essence)) return "gzip";
  return /^(?:application|binary|unknown)\/(?:octet-stream|unknown)$/.test(essence) ? "unlabelled" : "other";
}
