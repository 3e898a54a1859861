// Browsers send a link's query in its page's encoding, and the rest of the URL in UTF-8 (WHATWG URL, "query state").
import { decodeBuffer } from "encoding-sniffer";
import { entryOf } from "../../base/collections.ts";

const MULTI_BYTE = /^(?:Shift_JIS|EUC-|GB|Big5)/i;
/** Lead bytes that are decoded but never written, as their characters have another code or belong to an extension. */
const UNWRITTEN_LEADS: Record<string, [first: number, last: number]> = { Shift_JIS: [0xed, 0xf9], Big5: [0x81, 0xa0] };

const tables = new Map<string, Map<string, string>>();

/** Percent-encodes what is not ASCII in the query of `href`. */
export function encodeQuery(href: string, encoding: string): string {
  if (!href.includes("?")) return href;
  const [, path, query, fragment] = /^([^?#]*\?)([^#]*)(.*)$/s.exec(href) ?? [];
  if (query === undefined || !/\P{ASCII}/u.test(query)) return href;
  if (/^(?:UTF|ISO-2022)-/.test(encoding)) return href;
  const table = entryOf(tables, encoding, () => escapesOf(encoding));
  const escapeOne = (character: string): string => table.get(character) ?? `%26%23${character.codePointAt(0)}%3B`;
  return path + query.replace(/\P{ASCII}/gu, escapeOne) + fragment;
}

/** The escaped bytes of each character of an encoding. Node has no legacy encoders, so this inverts the decoder. */
function escapesOf(encoding: string): Map<string, string> {
  const [firstUnwritten, lastUnwritten] = UNWRITTEN_LEADS[encoding] ?? [0, 0];
  const codes: number[][] = [];
  for (let lead = 0x80; lead <= 0xff; lead++) {
    codes.push([lead]);
    if (!MULTI_BYTE.test(encoding) || (lead >= firstUnwritten && lead <= lastUnwritten)) continue;
    for (let trail = 0x40; trail < 0xff; trail++) codes.push([lead, trail]);
  }
  const bytes = Buffer.from(codes.flatMap((code) => [...code, 0x0a]));
  const characters = decodeBuffer(bytes, { userEncoding: encoding }).split("\n");
  const escapeByte = (byte: number): string => (byte < 0x80 ? String.fromCharCode(byte) : `%${byte.toString(16)}`);
  // Reversed, so that a character with two codes keeps the first.
  return new Map(codes.map((code, i): [string, string] => [characters[i], code.map(escapeByte).join("")]).reverse());
}
