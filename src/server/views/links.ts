import { isWebUrl } from "../../url/normalize.ts";
import { unescaped } from "../../url/parts.ts";
import { queryString } from "./html.ts";
import type { Frame } from "./layout.ts";

export function copyLink({ root }: Frame, url: string): string {
  return `${root}copy${queryString({ url })}`;
}

/** Where a browser gets the thing itself. A record's key may be anything, `javascript:` too, and leads nowhere. */
export function originalLink({ root }: Frame, url: string): string | null {
  if (url.startsWith("file:///")) return `${root}file${url.slice("file://".length)}`;
  return isWebUrl(url) ? url : null;
}

/** Where a page is opened. A record, and Markdown on disk, are best read as their stored copies. */
export function pageLink(frame: Frame, url: string, type = ""): string {
  const [, page, fragment] = /^([^#]*)(.*)$/s.exec(url) ?? [];
  if (isWebUrl(url)) return url;
  if (type === "record") return copyLink(frame, url);
  return (type !== "md" && originalLink(frame, url)) || copyLink(frame, page) + fragment;
}

/** A URL for a person to read. Characters that could reorder or hide a part of it stay escaped. */
export function readable(url: string): string {
  return unescaped(url.replace(/^(?:https?|file):\/\//, "")).replace(/[\p{Cc}\p{Cf}]/gu, encodeURIComponent);
}
