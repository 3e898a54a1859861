import type { Holdings } from "../../engine/holdings.ts";
import { fileTypeOfMediaType } from "../../extract/file-types.ts";
import { firstHeader, type Headers } from "../../extract/headers.ts";
import { fileTypeOf, parseMediaType } from "../../extract/media-type.ts";
import { isStyleSheet } from "../../extract/references/assets.ts";
import type { Capture } from "../../store/captures.ts";
import { extensionOf } from "../../url/parts.ts";
import type { Wanted } from "./names.ts";

const PAGE_EXTENSIONS = ["html", "htm"];
const IMAGE_EXTENSIONS = new Map([
  ["image/svg+xml", ["svg"]],
  ["image/jpeg", ["jpg", "jpeg"]],
  ...["png", "gif", "webp", "avif"].map((name): [string, string[]] => [`image/${name}`, [name]]),
]);

export interface MirrorFile extends Wanted {
  /** The addresses in a page or a style sheet are rewritten. Any other file is copied. */
  kind: "page" | "style" | "other";
  headers: Headers;
}

export async function toMirrorFile(capture: Capture, holdings: Holdings): Promise<MirrorFile> {
  const { url, headers } = capture;
  const { essence } = parseMediaType(firstHeader(headers, "content-type"));
  if (await isPage(capture, holdings)) return { url, headers, kind: "page", extensions: PAGE_EXTENSIONS };
  if (isStyleSheet(url, headers)) return { url, headers, kind: "style", extensions: ["css"] };
  // Servers give these two labels to all sorts.
  const isVague = essence === "text/plain" || essence === "text/html";
  const known = isVague ? undefined : (IMAGE_EXTENSIONS.get(essence) ?? fileTypeOfMediaType(essence)?.extensions);
  const wouldPassForPage = [...PAGE_EXTENSIONS, "xhtml", "shtml"].includes(extensionOf(url));
  return { url, headers, kind: "other", extensions: known ?? (wouldPassForPage ? ["txt"] : []) };
}

async function isPage({ url, kind, headers }: Capture, holdings: Holdings): Promise<boolean> {
  if (kind !== "page" && kind !== "noindex") return false;
  const { format } = parseMediaType(firstHeader(headers, "content-type"));
  if (format !== "unlabelled" && format !== "xml") return format === "html";
  const stored = await holdings.body(url);
  return stored !== null && fileTypeOf({ url, headers, body: stored.body })?.format === "html";
}
