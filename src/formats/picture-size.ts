/** How much of a file's start is needed. A JPEG's size comes after its metadata, which seldom takes more. */
export function headLengthOf(mediaType: string): number {
  return (mediaType === "image/jpeg" ? 128 : 4) * 1024;
}

/** The width and height in pixels that the start of a picture's file gives, or neither. */
export function pictureSidesOf(head: Buffer): number[] {
  const has = (text: string, at = 0): boolean => head.toString("latin1", at, at + text.length) === text;
  if (head.length < 30) return [];
  if (has("\x89PNG")) return [head.readUInt32BE(16), head.readUInt32BE(20)];
  if (has("GIF8")) return [head.readUInt16LE(6), head.readUInt16LE(8)];
  if (has("\xff\xd8")) return jpegSides(head);
  if (has("WEBPVP8X", 8)) return [head.readUIntLE(24, 3) + 1, head.readUIntLE(27, 3) + 1];
  if (has("WEBPVP8 ", 8)) return [head.readUInt16LE(26) & 0x3fff, head.readUInt16LE(28) & 0x3fff];
  if (has("WEBPVP8L", 8)) return [0, 14].map((shift) => ((head.readUInt32LE(21) >>> shift) & 0x3fff) + 1);
  return svgSides(/<svg\s[^<>]*/.exec(head.toString("latin1"))?.[0] ?? "");
}

/** Each segment is a marker and a length. Those from C0 to CF start a frame, except for three kinds of table. */
function jpegSides(head: Buffer): number[] {
  for (let at = 2; at + 9 <= head.length && head[at] === 0xff; at += 2 + head.readUInt16BE(at + 2)) {
    const marker = head[at + 1];
    if (marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker))
      return [head.readUInt16BE(at + 7), head.readUInt16BE(at + 5)];
  }
  return [];
}

/** A view box has no unit, so it tells only of an icon, whose box is a square. */
function svgSides(tag: string): number[] {
  const sides = Array.from(tag.matchAll(/\s(?:width|height)=["']([\d.]+)(?:px)?["']/g), ([, side]) => Number(side));
  const [, width, height] = /\sviewBox=["'](?:[-\d.]+[\s,]+){2}([\d.]+)[\s,]+([\d.]+)/.exec(tag) ?? [];
  return sides.length === 0 && width !== undefined && width === height ? [Number(width), Number(height)] : sides;
}
