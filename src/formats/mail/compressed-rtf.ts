// MS-OXRTFCP, in which Outlook packs a body. It expands at most eightfold.

const HEADER_BYTES = 16;
const WINDOW_BYTES = 4096;
const MIN_MATCH_BYTES = 2;
const MAX_RATIO = 9;
/** The format fills the window with this text before the first byte. */
const PRELOADED = Buffer.from(
  String.raw`{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor ` +
    String.raw`MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0` +
    "\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx",
);

/** Data that is cut short gives the text up to there. */
export function decompressRtf(input: Buffer): Buffer {
  if (input.toString("latin1", 8, 12) !== "LZFu") return input.subarray(HEADER_BYTES);
  const output = Buffer.alloc(PRELOADED.length + Math.min(input.readUInt32LE(4), MAX_RATIO * input.length));
  let end = PRELOADED.copy(output);
  // A control byte has a bit for each of the next eight items: 0 for a byte, 1 for a place in the window and a length.
  for (let at = HEADER_BYTES, control = 1; at < input.length && end < output.length; control >>= 1) {
    if (control === 1) control = input[at++] | 0x100;
    if ((control & 1) === 0) {
      output[end++] = input[at++];
      continue;
    }
    const reference = (input[at++] << 8) | input[at++];
    const distance = (end - (reference >> 4)) & (WINDOW_BYTES - 1);
    if (distance === 0) break;
    for (let left = (reference & 15) + MIN_MATCH_BYTES; left > 0; left--, end++) output[end] = output[end - distance];
  }
  return output.subarray(PRELOADED.length, end);
}
