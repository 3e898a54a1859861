// Before MIME, a file was pasted into the text between "begin 644 name" and "end".
import type { AttachedFile } from "./message.ts";

const BEGIN = /^begin [0-7]{3,4} +(\S.*)$/;
const LINE = /^[ -M`][ -`]{0,62}$/;

/** The text without its uuencoded files, and those files. */
export function splitUuencoded(text: string): { text: string; files: AttachedFile[] } {
  if (!text.includes("begin ")) return { text, files: [] };
  const lines = text.split(/\r?\n/);
  const kept: string[] = [];
  const files: AttachedFile[] = [];
  for (let at = 0; at < lines.length; ) {
    const name = BEGIN.exec(lines[at])?.[1];
    let end = at + 1;
    while (name && end < lines.length && (lines[end] === "" || LINE.test(lines[end]))) end++;
    const data = lines.slice(at + 1, end);
    // A file that was cut short has no "end", but it has full lines.
    if (name && (lines[end]?.trimEnd() === "end" || /^M.{60}/.test(data[0] ?? ""))) {
      files.push({ name: name.trim(), mediaType: "", content: Buffer.concat(data.map(bytesOf)) });
      at = lines[end]?.trimEnd() === "end" ? end + 1 : end;
    } else kept.push(lines[at++]);
  }
  return { text: kept.join("\n"), files };
}

/** The first character counts the line's bytes, and each further one holds six bits. Trailing spaces may be lost. */
function bytesOf(line: string): Uint8Array {
  const bitsAt = (index: number): number => (line.charCodeAt(index) - 32) & 63;
  return Uint8Array.from({ length: bitsAt(0) }, (_, i) => {
    const first = 1 + Math.floor((4 * i) / 3);
    const shift = 2 * ((i % 3) + 1);
    return (bitsAt(first) << shift) | (bitsAt(first + 1) >> (6 - shift));
  });
}
