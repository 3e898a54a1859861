// Where the page's links lead, and how an address is shown.

import { LAID_OUT_TYPES } from "../../document/laid-out-types.ts";
import { fileTypeOfName } from "../../formats/file-types.ts";
import { isWebMember } from "../../url/members.ts";
import { isWebUrl } from "../../url/normalize.ts";
import { legible } from "../../url/parts.ts";
import { type HtmlContent, html, queryString } from "./html.ts";
import type { ViewContext } from "./layout.ts";

export function copyLink({ root }: ViewContext, url: string): string {
  return `${root}copy${queryString({ url })}`;
}

/** Where a browser gets the thing itself. A record's key may be anything, `javascript:` too, and leads nowhere. */
export function originalLink({ root }: ViewContext, url: string): string | null {
  if (url.startsWith("file:///")) return `${root}file${url.slice("file://".length)}`;
  if (isWebMember(url))
    return `${root}member${queryString({ url: url.split("#", 1)[0] })}${/#.*/s.exec(url)?.[0] ?? ""}`;
  return isWebUrl(url) ? url : null;
}

/** Where a page is opened. A record, and Markdown or mail on disk, are best read as the server lays them out. */
export function pageLink(viewContext: ViewContext, url: string, type = ""): string {
  const [, page, fragment] = /^([^#]*)(.*)$/s.exec(url) ?? [];
  if (isWebUrl(url) && (type === "record" || !isWebMember(url))) return url;
  if (type === "record") return copyLink(viewContext, url);
  const isLaidOut = LAID_OUT_TYPES.has(type) || fileTypeOfName(page)?.format === "markdown";
  return (!isLaidOut && originalLink(viewContext, url)) || copyLink(viewContext, page) + fragment;
}

/** The attribute by which a link reports that the page at `url` was opened. All its sections count as that page. */
export function pingOf({ root, clickReporter }: ViewContext, url: string, type = ""): HtmlContent {
  if (!clickReporter) return null;
  // A record's key may have a "#" of its own.
  const { id, hit } = clickReporter(type === "record" ? url : url.split("#", 1)[0]);
  return html` ping="${root}api/click${queryString({ id, hit: String(hit) })}"`;
}

/** A URL for a person to read. Characters that could reorder or hide a part of it stay escaped. */
export function readable(url: string): string {
  return legible(url.replace(/^(?:https?|file):\/\//, "")).replace(/[\p{Cc}\p{Cf}]/gu, encodeURIComponent);
}
