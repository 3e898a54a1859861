/** Whether the name of a stream occurs in a compound file, which tells its kind without opening it. */
export function namesStream(file: Uint8Array, name: string): boolean {
  // Node's own search for a UTF-16 string never ends in a buffer that starts at an odd address.
  return Buffer.from(file.buffer, file.byteOffset, file.length).includes(Buffer.from(name, "utf16le"));
}
