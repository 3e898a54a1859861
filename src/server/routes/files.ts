import { open } from "node:fs/promises";
import { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { maildirPathOf } from "../../formats/containers/maildir.ts";
import { encodingOf, encodingOfFile } from "../../formats/decode.ts";
import { PICTURE_TYPES, XHTML } from "../../formats/file-types.ts";
import type { Reader } from "../../reader/reader.ts";
import { containersOf } from "../../url/members.ts";
import { escapedByte, extensionOf } from "../../url/parts.ts";
import { type App, type Context, HttpError } from "../context.ts";
import { readerFor } from "../reading.ts";

/** A file's own scripts never run, and it can load nothing but other indexed files. */
const POLICY = "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";
const SAMPLE_BYTES = 2 ** 20;

/** A file on disk, or a member of a container. */
interface Sendable {
  /** It is set where the URL may not end in a name to save it under. */
  name?: string;
  mediaType: string;
  encodingOf(charset: string | undefined): Promise<string>;
  read(): Readable;
}

/** The type under which a browser can show a file safely, or null if it is to be downloaded. */
function shownAs(url: string, mediaType: string): string | null {
  const picture = PICTURE_TYPES.get(extensionOf(url));
  if (picture) return picture;
  if (extensionOf(url) === "css") return "text/css";
  if (["application/pdf", "text/html", XHTML].includes(mediaType)) return mediaType;
  return mediaType.startsWith("text/") ? "text/plain" : null;
}

/** Names the encoding in which the file was indexed. A browser's own guess would show UTF-8 as "CafÃ©". */
async function withCharset(type: string, { mediaType, encodingOf }: Sendable): Promise<string> {
  if (!type.startsWith("text/") && type !== XHTML) return type;
  const isMarkup = /html|xml/.test(mediaType);
  return `${type}; charset=${(await encodingOf(isMarkup ? undefined : "utf-8")).toLowerCase()}`;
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

async function fileAt(reader: Reader, url: string): Promise<Sendable | null> {
  const file = await reader.file(url);
  const handle = file && (await open(file.path).catch(() => null));
  if (!file || !handle) return null;
  const { path, mediaType } = file;
  const name = maildirPathOf(url) === null ? undefined : "message.eml";
  return {
    name,
    mediaType,
    encodingOf: (charset) => encodingOfFile(path, charset),
    read: () => handle.createReadStream(),
  };
}

async function memberAt(reader: Reader, url: string): Promise<Sendable | null> {
  const member = await reader.member(url);
  if (!member) return null;
  const { name, mediaType, content } = member;
  return {
    name,
    mediaType,
    encodingOf: async (charset) => encodingOf(await content.peek(SAMPLE_BYTES), charset),
    read: () => Readable.from(content, { objectMode: false }).on("close", () => void content.close().catch(() => {})),
  };
}

async function send(reply: FastifyReply, url: string, file: Sendable | null): Promise<FastifyReply> {
  if (!file && containersOf(url).length > 0)
    throw new HttpError(404, "that file cannot be taken out of its archive: it is encrypted, damaged, secret or gone");
  if (!file) throw new HttpError(404, "that file is not in the index, is no longer there, or holds a secret");
  const name = file.name && encodeURIComponent(file.name).replace(/['()*]/g, escapedByte);
  const type = shownAs(name ? `file:///${name}` : url, file.mediaType);
  return reply
    .type(type ? await withCharset(type, file).catch(() => type) : "application/octet-stream")
    .headers({
      "content-disposition": (type ? "inline" : "attachment") + (name ? `; filename*=UTF-8''${name}` : ""),
      // Browsers show no PDF in a sandbox, and keep its scripts from the page in any case.
      "content-security-policy": type === "application/pdf" ? "frame-ancestors 'none'" : `sandbox; ${POLICY}`,
    })
    .send(file.read());
}

/** A browser follows no link from a web page to `file:`. The path is the file's own, so its relative links work. */
export function addFiles(app: App, context: Context): void {
  const config = { isPage: true };
  app.get("/file/*", { config }, async (request, reply) => {
    const url = `file://${request.url.slice("/file".length).split("?", 1)[0].replaceAll("%00", "%")}`;
    const reader = readerFor(context, request);
    return send(reply, url, (await fileAt(reader, url)) ?? (await memberAt(reader, url)));
  });

  // The site of a container on the web cannot send a member by itself.
  app.get("/member", { config, schema: { querystring: z.object({ url: z.string() }) } }, async (request, reply) => {
    const { url } = request.query;
    return send(reply, url, await memberAt(readerFor(context, request), url));
  });
}
