import { isWebUrl } from "../../url/normalize.ts";
import { unescaped } from "../../url/parts.ts";
import { queryString } from "./html.ts";
import type { Frame } from "./layout.ts";

export function copyLink({ root }: Frame, url: string): string {
  return `${root}copy${queryString({ url })}`;
}

/** Where a page is opened. A record's key may be anything, `javascript:` too, and leads to its stored copy. */
export function pageLink(frame: Frame, url: string): string {
  return isWebUrl(url) ? url : copyLink(frame, url.replace(/#.*/s, ""));
}

/** A URL for a person to read. Characters that could reorder or hide a part of it stay escaped. */
export function readable(url: string): string {
  return unescaped(url.replace(/^(?:https?|file):\/\//, "")).replace(/[\p{Cc}\p{Cf}]/gu, encodeURIComponent);
}
