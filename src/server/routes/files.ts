import { open } from "node:fs/promises";
import { encodingOfFile } from "../../formats/decode.ts";
import { PICTURE_TYPES, XHTML } from "../../formats/file-types.ts";
import type { LocalFile } from "../../sources/lookup.ts";
import { extensionOf } from "../../url/parts.ts";
import { type App, type Context, HttpError } from "../context.ts";
import { readerFor } from "../reading.ts";

/** A file's own scripts never run, and it can load nothing but other indexed files. */
const POLICY = "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";

/** The type under which a browser can show a file safely, or null if it is to be downloaded. */
function shownAs(url: string, mediaType: string): string | null {
  const picture = PICTURE_TYPES.get(extensionOf(url));
  if (picture) return picture;
  if (extensionOf(url) === "css") return "text/css";
  if (["application/pdf", "text/html", XHTML].includes(mediaType)) return mediaType;
  return mediaType.startsWith("text/") ? "text/plain" : null;
}

/** Names the encoding in which the file was indexed. A browser's own guess would show UTF-8 as "CafÃ©". */
async function withCharset(type: string, { path, mediaType }: LocalFile): Promise<string> {
  if (!type.startsWith("text/") && type !== XHTML) return type;
  const isMarkup = /html|xml/.test(mediaType);
  return `${type}; charset=${(await encodingOfFile(path, isMarkup ? undefined : "utf-8")).toLowerCase()}`;
}

/**
 * The router refuses escapes that are not UTF-8, as a name in Latin-1 has. So `%E9` passes it as `%00E9`, which can mean
 * nothing else, since no file's name has a NUL.
 */
export function routableFilePath(url: string): string {
  if (!url.startsWith("/file/")) return url;
  try {
    decodeURI(url);
    return url;
  } catch {
    return url.replace(/%(?=[89a-f][\da-f])/gi, "%00");
  }
}

/** A browser follows no link from a web page to `file:`. The path is the file's own, so its relative links work. */
export function addFiles(app: App, context: Context): void {
  app.get("/file/*", { config: { isPage: true } }, async (request, reply) => {
    const url = `file://${request.url.slice("/file".length).split("?", 1)[0].replaceAll("%00", "%")}`;
    const file = await readerFor(context, request).file(url);
    const handle = file && (await open(file.path).catch(() => null));
    if (!file || !handle) throw new HttpError(404, "that file is not in the index, or is no longer there");
    const type = shownAs(url, file.mediaType);
    return reply
      .type(type ? await withCharset(type, file).catch(() => type) : "application/octet-stream")
      .headers({
        "content-disposition": type ? "inline" : "attachment",
        // Browsers show no PDF in a sandbox, and keep its scripts from the page in any case.
        "content-security-policy": type === "application/pdf" ? "frame-ancestors 'none'" : `sandbox; ${POLICY}`,
      })
      .send(handle.createReadStream());
  });
}
