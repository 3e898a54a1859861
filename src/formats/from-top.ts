import { existsSync } from "node:fs";

/** In a site's own files, `/img/a.png` starts at the top of the site and not of the disk. `top` is that folder's URL. */
export function fromTop(url: string, top: string): string {
  if (!url.startsWith("file:///") || url.startsWith(top)) return url;
  const inFolder = top + url.slice("file:///".length);
  return existsSync(new URL(inFolder)) ? inFolder : url;
}
