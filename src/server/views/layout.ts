import { STATUS_CODES } from "node:http";
import type { FastifyReply } from "fastify";
import { isWebUrl } from "../../url/normalize.ts";
import { unescaped } from "../../url/parts.ts";
import type { Settings, UserRole } from "../settings.ts";
import { type Html, type HtmlContent, html, queryString } from "./html.ts";

/** What every view needs. */
export interface ViewContext {
  settings: Settings;
  /** What a path from the server's root is put after, in a link. */
  root: string;
  /** Whether a session let the reader in, who can then sign out. */
  isSignedIn: boolean;
}

interface PageParts {
  /** What comes before the site's name in the browser's tab. */
  title?: string;
  /** Beside the site's name. */
  navigation?: HtmlContent;
  head?: HtmlContent;
  isWide?: boolean;
  /** Whether the site's name is the page's heading. */
  isHome?: boolean;
  main: HtmlContent;
}

/** The one inline style. The policy allows it by its hash. */
export function themeOf({ color }: Settings): string {
  return `:root{--brand:${color}}`;
}

export function titleOf({ settings }: ViewContext, title: string | undefined): string {
  return title ? `${title} – ${settings.title}` : settings.title;
}

export function layout(viewContext: ViewContext, { title, navigation, head, isWide, isHome, main }: PageParts): Html {
  const { settings, root, isSignedIn } = viewContext;
  const signOut = isSignedIn && html`<form method="post" action="${root}sign-out"><button>Sign out</button></form>`;
  const brand = html`<a class="brand" href="${root}"><img src="${root}assets/icon.svg" alt="" width="32" height="32"><span dir="auto">${settings.title}</span></a>`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex, nofollow">
<meta name="theme-color" content="${settings.color}">
<title>${titleOf(viewContext, title)}</title>
<link rel="icon" href="${root}assets/icon.svg">
<link rel="search" type="application/opensearchdescription+xml" title="${settings.title}" href="${root}opensearch.xml">
<link rel="stylesheet" href="${root}assets/page.css">
<style>${themeOf(settings)}</style>
${isSignedIn && html`<script type="module" src="${root}assets/session.js"></script>`}${head}
</head>
<body class="${isWide && "wide"}">
<header class="masthead">${isHome ? html`<h1>${brand}</h1>` : brand}${navigation}${signOut}</header>
<main>${main}</main>
</body>
</html>`;
}

export function sendPage(reply: FastifyReply, page: Html): FastifyReply {
  return reply.type("text/html; charset=utf-8").send(page.toString());
}

/** A message of the command line's as a sentence. */
export function sentence(message: string): string {
  return /^[a-z]+ /.test(message) ? `${message[0].toUpperCase()}${message.slice(1)}.` : message;
}

export const LENS: Html = html`<svg viewBox="0 0 24 24" aria-hidden="true"><circle cx="10.5" cy="10.5" r="6.5"/><path d="m15.5 15.5 5 5"/></svg>`;

/** A small spider on its thread. */
export function iconOf(color: string): Html {
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="${color}"/><g stroke="#fff" stroke-width="1.6" stroke-linecap="round" fill="none"><path d="M16 0v13M12 16l-4-4-2 2M20 16l4-4 2 2M12 18H7l-2 3M20 18h5l2 3M12 20l-3 3v3M20 20l3 3v3"/><circle cx="16" cy="18" r="4.5" fill="#fff"/></g></svg>`;
}

export function copyLink({ root }: ViewContext, url: string): string {
  return `${root}copy${queryString({ url })}`;
}

/** Where a browser gets the thing itself. A record's key may be anything, `javascript:` too, and leads nowhere. */
export function originalLink({ root }: ViewContext, url: string): string | null {
  if (url.startsWith("file:///")) return `${root}file${url.slice("file://".length)}`;
  return isWebUrl(url) ? url : null;
}

/** Where a page is opened. A record, and Markdown on disk, are best read as their stored copies. */
export function pageLink(viewContext: ViewContext, url: string, type = ""): string {
  const [, page, fragment] = /^([^#]*)(.*)$/s.exec(url) ?? [];
  if (isWebUrl(url)) return url;
  if (type === "record") return copyLink(viewContext, url);
  return (type !== "md" && originalLink(viewContext, url)) || copyLink(viewContext, page) + fragment;
}

/** A URL for a person to read. Characters that could reorder or hide a part of it stay escaped. */
export function readable(url: string): string {
  return unescaped(url.replace(/^(?:https?|file):\/\//, "")).replace(/[\p{Cc}\p{Cf}]/gu, encodeURIComponent);
}

export function errorPage(viewContext: ViewContext, status: number, message: string): Html {
  const title = STATUS_CODES[status] ?? "Error";
  const main = html`<section class="state"><h1>${title}</h1><p role="alert">${sentence(message)}</p><p><a href="${viewContext.root}">Back to the search</a></p></section>`;
  return layout(viewContext, { title, main });
}

/** Its script hands `key` to the widget on `origin`, and closes the window. */
export function connectedPage(viewContext: ViewContext, origin: string, key: string): Html {
  const main = html`<section class="state" data-origin="${origin}" data-key="${key}"><h1>You are signed in</h1>
<p>Go back to ${origin}, or <a href="${viewContext.root}">search here</a>.</p></section>`;
  const head = html`<script type="module" src="${viewContext.root}assets/connect.js"></script>`;
  return layout(viewContext, { title: "Signed in", head, main });
}

/** `next` is the path to go on to. */
export function signInPage(viewContext: ViewContext, role: UserRole, next: string, wasWrong: boolean): Html {
  const main = html`<section class="state"><h1>Sign in</h1>
<p>${role === "owner" ? "This is the owner’s view." : "This search is private. Its owner can give you the token."}</p>
${wasWrong && html`<p class="problem" role="alert">That is not the token.</p>`}
<form class="inline-form" method="post" action="${viewContext.root}sign-in">
<input type="hidden" name="role" value="${role}"><input type="hidden" name="next" value="${next}">
<label>${role === "owner" ? "Admin" : "Access"} token<input type="password" name="token" autocomplete="current-password" required autofocus></label>
<button class="primary">Sign in</button>
</form></section>`;
  return layout(viewContext, { title: "Sign in", main });
}
