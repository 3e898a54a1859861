// Streams the XML parts of an archive. Names are matched without their namespace prefixes, which are arbitrary.
import { posix } from "node:path";
import { TextDecoder } from "node:util";
import { getEncoding } from "encoding-sniffer";
import { Parser } from "htmlparser2";
import { UnreadableDocumentError } from "../../document/document.ts";
import { unescaped } from "../../url/parts.ts";
import { damaged, type ZipArchive } from "./zip.ts";

const MAX_DEPTH = 500;
const NESTED_ENTITY = /!ENTITY\s+\S+\s+["'][^"'&]*&(?!#|(?:amp|lt|gt|quot|apos);)/;

export type XmlAttributes = Record<string, string>;

/** An archive, or anything else that has parts. */
export interface XmlParts {
  chunks(name: string): AsyncIterable<Buffer> | Iterable<Buffer>;
}

export interface XmlHandler {
  /** Elements to skip, with their descendants. */
  readonly skipped?: ReadonlySet<string>;
  open?(name: string, attributes: XmlAttributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

export function attribute(attributes: XmlAttributes, name: string): string | undefined {
  for (const key in attributes) if (localName(key) === name) return attributes[key];
  return undefined;
}

/** Reads a positive count, which defaults to 1. */
export function countAttribute(attributes: XmlAttributes, name: string): number {
  return Math.max(1, Math.min(Number.parseInt(attribute(attributes, name) ?? "", 10) || 1, 2 ** 31));
}

/** Rejects a "billion laughs" file with a clear message. Custom entities are never expanded in any case. */
export function refuseNestedEntities(declarations: string): void {
  if (NESTED_ENTITY.test(declarations))
    throw new UnreadableDocumentError("too-large", "it defines XML entities that expand into each other");
}

export async function scanXml(zip: XmlParts, part: string, handler: XmlHandler): Promise<void> {
  let depth = 0;
  let skippedDepth = 0;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (++depth > MAX_DEPTH)
          throw new UnreadableDocumentError("too-large", `it nests deeper than ${MAX_DEPTH} elements`);
        if (skippedDepth > 0) return;
        const local = localName(name);
        if (handler.skipped?.has(local)) skippedDepth = depth;
        else handler.open?.(local, attributes);
      },
      ontext(text) {
        if (skippedDepth === 0) handler.text?.(text);
      },
      onclosetag(name) {
        if (skippedDepth === 0) handler.close?.(localName(name));
        else if (skippedDepth === depth) skippedDepth = 0;
        depth--;
      },
      onprocessinginstruction: (_, declaration) => refuseNestedEntities(declaration),
    },
    { xmlMode: true },
  );
  let decoder: TextDecoder | undefined;
  for await (const chunk of zip.chunks(part)) {
    decoder ??= new TextDecoder(getEncoding(chunk, { defaultEncoding: "utf-8" }));
    parser.write(decoder.decode(chunk, { stream: true }));
  }
  if (depth > 0) throw damaged(`its part ${part} breaks off`);
}

/** The attributes of every element named `wanted`. Empty if the part is missing. */
export async function elementsIn(zip: ZipArchive, part: string | undefined, wanted: string): Promise<XmlAttributes[]> {
  const found: XmlAttributes[] = [];
  if (part === undefined || !zip.has(part)) return found;
  await scanXml(zip, part, {
    open(name, attributes) {
      if (name === wanted) found.push(attributes);
    },
  });
  return found;
}

/** Resolves `href` relative to the part `from`. */
export function resolvePart(from: string, href: string): string {
  return posix.resolve("/", posix.dirname(from), unescaped(href.split("#", 1)[0])).slice(1);
}
