// Splits a MIME message into a tree of parts. Their text is left as bytes, since its label may be wrong.
import { buffer } from "node:stream/consumers";
import { type MimeNode, Splitter, type SplitterChunk } from "@zone-eu/mailsplit";
import { codeOf } from "../../base/errors.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { MIB } from "../limits.ts";
import { HeaderFields } from "./headers.ts";
import { splitUuencoded } from "./uuencode.ts";

const MAX_PARTS = 10_000;
const MAX_HEADER_BYTES = MIB;
const MAX_PART_DEPTH = 100;

export interface MimePart {
  fields: HeaderFields;
  /** In lower case. */
  mediaType: string;
  charset: string | undefined;
  isAttachment: boolean;
  /** Without its transfer encoding. */
  content: Buffer;
  /** Only a multipart has them. */
  parts: MimePart[];
}

interface RawPart {
  node: MimeNode;
  chunks: Buffer[];
  children: RawPart[];
}

export async function parseMime(bytes: Buffer): Promise<MimePart> {
  const parts = new Map<object | false, RawPart>();
  const splitter = new Splitter({ ignoreEmbedded: true, maxChildNodes: MAX_PARTS, maxHeadSize: MAX_HEADER_BYTES });
  splitter.end(bytes);
  try {
    for await (const chunk of splitter as AsyncIterable<SplitterChunk>) {
      if (chunk.type === "node") {
        const part: RawPart = { node: chunk, chunks: [], children: [] };
        parts.set(chunk, part).get(chunk.parentNode)?.children.push(part);
      } else if (chunk.type === "body" || chunk.node.multipart) parts.get(chunk.node)?.chunks.push(chunk.value);
    }
  } catch (error) {
    if (codeOf(error) !== "EMAXLEN") throw error;
    const excess = `${MAX_PARTS.toLocaleString("en")} parts, or ${MAX_HEADER_BYTES / MIB} MiB of headers`;
    throw new UnreadableDocumentError("too-large", `it has more than ${excess}`);
  }
  const [root] = parts.values();
  return decodedPart(root, "text/plain", 0);
}

async function decodedPart(raw: RawPart, defaultType: string, depth: number): Promise<MimePart> {
  if (depth > MAX_PART_DEPTH)
    throw new UnreadableDocumentError("too-large", `its parts are nested more than ${MAX_PART_DEPTH} deep`);
  const { node, children } = raw;
  const fields = new HeaderFields(node.headers ? node.headers.getList() : []);
  const parts: MimePart[] = [];
  for (const child of children)
    parts.push(await decodedPart(child, node.multipart === "digest" ? "message/rfc822" : "text/plain", depth + 1));
  const declared = fields.raw("content-type").length > 0 && /^[\w.+-]+\/[\w.+-]+/.exec(node.contentType || "")?.[0];
  // A multipart whose boundary never comes is shown as text by mail programs too.
  const isBroken = node.multipart && parts.length === 0;
  return {
    fields,
    mediaType: isBroken ? "text/plain" : declared || defaultType,
    charset: node.charset || undefined,
    isAttachment: node.disposition === "attachment",
    content: parts.length > 0 ? Buffer.alloc(0) : await contentOf(raw),
    parts,
  };
}

async function contentOf({ node, chunks }: RawPart): Promise<Buffer> {
  const raw = Buffer.concat(chunks);
  const encoded = node.encoding === "base64" && node.root ? withoutFooter(raw) : raw;
  if (node.encoding === "base64" || node.encoding === "quoted-printable") return buffer(node.getDecoder().end(encoded));
  const file = /^(?:x-)?uu/.test(node.encoding || "") && splitUuencoded(encoded.toString("latin1")).files.at(0);
  return file ? file.content : encoded;
}

/** A mailing list appends its footer as plain text, even to a body in Base64. */
function withoutFooter(base64: Buffer): Buffer {
  const end = base64.toString("latin1").search(/\n(?:--|__)/);
  return end < 0 ? base64 : base64.subarray(0, end);
}
