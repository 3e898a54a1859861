import type { FastifyReply } from "fastify";
import type { Settings } from "../settings.ts";
import { type Content, type Html, html } from "./html.ts";

/** What every view needs. */
export interface Frame {
  settings: Settings;
  /** What a path from the server's root is put after, in a link. */
  root: string;
  /** Whether a session let the reader in, who can then sign out. */
  isSignedIn: boolean;
}

export interface PageParts {
  /** What comes before the site's name in the browser's tab. */
  title?: string;
  /** Beside the site's name. */
  navigation?: Content;
  head?: Content;
  isWide?: boolean;
  /** Whether the site's name is the page's heading. */
  isHome?: boolean;
  main: Content;
}

/** The one inline style. The policy allows it by its hash. */
export function themeOf({ color }: Settings): string {
  return `:root{--brand:${color}}`;
}

export function titleOf({ settings }: Frame, title: string | undefined): string {
  return title ? `${title} – ${settings.title}` : settings.title;
}

export function layout(frame: Frame, { title, navigation, head, isWide, isHome, main }: PageParts): Html {
  const { settings, root, isSignedIn } = frame;
  const signOut = isSignedIn && html`<form method="post" action="${root}sign-out"><button>Sign out</button></form>`;
  const brand = html`<a class="brand" href="${root}"><img src="${root}assets/icon.svg" alt="" width="32" height="32"><span dir="auto">${settings.title}</span></a>`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex, nofollow">
<meta name="theme-color" content="${settings.color}">
<title>${titleOf(frame, title)}</title>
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
