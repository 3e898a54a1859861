import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { normalizeUrl } from "../../url/normalize.ts";
import { type BytePath, toText } from "./paths.ts";

const INDEX = /(?<=\/)index\.html$/;

/** The URLs of one folder's files: `file:` URLs, or else their public addresses. */
export class Addresses {
  /** The folder's own URL, with its last slash. */
  readonly root: string;
  readonly isPublic: boolean;

  constructor(folder: string, baseUrl: string | undefined) {
    this.isPublic = baseUrl !== undefined;
    this.root =
      baseUrl === undefined
        ? pathToFileURL(join(folder, "/")).href
        : (normalizeUrl(baseUrl) ?? baseUrl).replace(/\/?$/, "/");
  }

  urlOf(path: BytePath, isFolder = false): string {
    const url = this.root + escaped(path) + (isFolder && path !== "" ? "/" : "");
    if (!this.isPublic) return url;
    // A link on the web leaves these as they are.
    const linked = url.replace(/%5[BD]/g, decodeURIComponent);
    return (normalizeUrl(linked) ?? linked).replace(INDEX, "");
  }

  /** The path within the folder that `url` spells, or null if it lies outside. It may end in a slash. */
  pathOf(url: string): BytePath | null {
    if (`${url}/` === this.root) return "";
    if (!url.startsWith(this.root)) return null;
    return unescapedBytes(url.slice(this.root.length).split("?", 1)[0]);
  }
}

export function unescapedBytes(text: string): BytePath {
  return text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** As `pathToFileURL` spells it, which is how links and typed paths come. */
export function escaped(path: BytePath): string {
  return /^[\w./-]*$/.test(path) ? path : path.split("/").map(escapedName).join("/");
}

function escapedName(name: BytePath): string {
  const text = toText(name);
  if (text === null) return name.replace(/[^\w.-]/g, escapedByte);
  const { href } = pathToFileURL(`/_/${text}`);
  return href.slice(href.lastIndexOf("/") + 1);
}

function escapedByte(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}
