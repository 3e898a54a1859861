// The syntax that vCard and iCalendar share. ical.js is not used, as it refuses vCard 2.1 and any file that is cut short.
import { isAscii } from "node:buffer";
import { UnreadableDocumentError } from "../../document/document.ts";
import { decode, encodingOf } from "../decode.ts";
import type { DocumentFile } from "../readers.ts";

/** What lies between a `BEGIN` and its `END`. All names are in lower case. */
export interface Component {
  name: string;
  properties: Property[];
  parent?: Component;
}

export interface Property {
  name: string;
  /** As they are written, each after a semicolon. */
  parameters: string;
  /** With its backslash escapes. */
  value: string;
}

const MAX_HEAD_LENGTH = 4096;
/** A group, a name and parameters, in which a colon may be quoted. */
const HEAD = /^(?:[\w-]+\.)?([\w-]+)(;(?:[^":]|"[^"]*")*|;[^:]*)?:/;
const BINARY = /;(?:encoding=)?(?:b|base64)(?:;|$)|;value=binary/i;
const QUOTED_PRINTABLE = /quoted-printable/i;

/** All components in the order in which they begin, without their binary properties. `root` must be among them. */
export function readComponents(file: DocumentFile, root: string): Component[] {
  const lines = [...unfoldedLines(byteStringOf(file))];
  const label = file.charset === undefined || /^utf/i.test(file.charset) ? "utf-8" : file.charset;
  const encoding = encodingOf(Buffer.from(lines.join("\n"), "latin1"), label);
  const components: Component[] = [];
  let open: Component | undefined;
  for (const line of lines) {
    const property = propertyOf(line, encoding);
    if (property?.name === "begin") {
      open = { name: property.value.trim().toLowerCase(), properties: [], parent: open };
      components.push(open);
    } else if (property?.name === "end") open = open?.parent;
    else if (property) open?.properties.push(property);
  }
  if (!components.some(({ name }) => name === root))
    throw new UnreadableDocumentError("unreadable", `it has no line "BEGIN:${root.toUpperCase()}"`);
  return components;
}

/** Lines are unfolded as bytes, since a fold may fall inside a character. UTF-16 has to be converted first. */
function byteStringOf({ body, charset }: DocumentFile): string {
  const isWide = body.subarray(0, 4).includes(0);
  return (isWide ? Buffer.from(decode(body, charset)) : body).toString("latin1").replace(/^\xef\xbb\xbf/, "");
}

function* unfoldedLines(text: string): Generator<string> {
  let pieces: string[] = [];
  let isQuotedPrintable = false;
  for (const line of text.split(/\r*\n|\r/)) {
    if (isQuotedPrintable && pieces.at(-1)?.endsWith("=") && !/^end:v/i.test(line)) pieces.push("\n", line);
    else if (/^[ \t]/.test(line)) pieces.push(line.slice(1));
    else {
      yield pieces.join("");
      pieces = [line];
      isQuotedPrintable = QUOTED_PRINTABLE.test(line.split(":", 1)[0]);
    }
  }
  yield pieces.join("");
}

function propertyOf(line: string, fileEncoding: string): Property | null {
  const [head, name, parameters = ""] = HEAD.exec(line.slice(0, MAX_HEAD_LENGTH)) ?? [];
  if (head === undefined || BINARY.test(parameters)) return null;
  const raw = line.slice(head.length);
  const bytes = Buffer.from(QUOTED_PRINTABLE.test(parameters) ? fromQuotedPrintable(raw) : raw, "latin1");
  const textOf = (part: Buffer, encoding: string): string =>
    isAscii(part) && !part.includes(0x1b) ? part.toString() : decode(part, encoding);
  return {
    name: name.toLowerCase(),
    parameters: textOf(Buffer.from(parameters, "latin1"), fileEncoding),
    value: textOf(bytes, /;charset="?([\w-]+)/i.exec(parameters)?.[1] ?? fileEncoding),
  };
}

function fromQuotedPrintable(text: string): string {
  const byteOf = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));
  return text.replace(/=(?:\n|$)/g, "").replace(/=([\da-f]{2})/gi, byteOf);
}

export function parameterOf({ parameters }: Property, name: string): string {
  const [, quoted, bare] = new RegExp(`;${name}=(?:"([^"]*)"|([^;]*))`, "i").exec(parameters) ?? [];
  return quoted ?? bare ?? "";
}

export function propertiesOf({ properties }: Component, name: string): Property[] {
  return properties.filter((property) => property.name === name);
}

/** The text of the first property with this name, or "". */
export function textIn(component: Component, name: string): string {
  return unescapedText(propertiesOf(component, name)[0]?.value ?? "").trim();
}

export function unescapedText(value: string): string {
  return value.replace(/\\([nN,;:"\\])/g, (_, escaped: string) => (/n/i.test(escaped) ? "\n" : escaped));
}

/** The parts of a structured value, such as a name or an address. */
export function fieldsOf(value: string): string[] {
  return value.split(/(?<!\\);/).map((field) => unescapedText(field).trim());
}
