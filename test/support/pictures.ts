/** A black GIF of this size. It has one pixel of its own, and the rest is its background. */
export function gif(width, height) {
  const bytes = Buffer.from("47494638396100000000800000000000ffffff2c00000000010001000002024401003b", "hex");
  bytes.writeUInt16LE(width, 6);
  bytes.writeUInt16LE(height, 8);
  return bytes;
}
