import { open } from "node:fs/promises";
import type { Image } from "../../document/document.ts";
import { extensionOfName, PICTURE_TYPES } from "../../formats/file-types.ts";
import { isIcon } from "../../formats/icons.ts";
import { headLengthOf, pictureSidesOf } from "../../formats/picture-size.ts";
import { legible } from "../../url/parts.ts";
import { escaped } from "./folder.ts";
import { type BytePath, onDisk, SAFE_READ_FLAGS } from "./paths.ts";
import type { WalkedFile } from "./walk.ts";

/** The image that a file is, if it is a picture and no icon. Its name and its folders' names describe it. */
export async function imagesOfFile({ path, size }: WalkedFile, absolute: BytePath, url: string): Promise<Image[]> {
  const type = PICTURE_TYPES.get(extensionOfName(path));
  if (size === 0 || type === undefined) return [];
  const folders = legible(escaped(path)).split("/").slice(0, -1);
  const image = { url, alt: "", caption: "", nearby: folders.join(" ") };
  const sides = await headOf(absolute, Math.min(size, headLengthOf(type))).then(pictureSidesOf, () => []);
  return isIcon({ ...image, sides }) ? [] : [image];
}

async function headOf(path: BytePath, length: number): Promise<Buffer> {
  const handle = await open(onDisk(path), SAFE_READ_FLAGS);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length));
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}
