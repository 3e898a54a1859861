import type { FastifyReply } from "fastify";
import { SERVE_DEFAULTS } from "../../config/defaults.ts";
import { varyByLanguage } from "../languages.ts";
import type { ConfigStatus } from "../reloading/reloader.ts";
import type { ClickReporter } from "../searches.ts";
import type { Settings } from "../settings.ts";
import type { Caller } from "../sign-in/caller.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import type { Wording } from "./wording.ts";

/** What every view needs. */
export interface ViewContext {
  settings: Settings;
  wording: Wording;
  /** What a path from the server's root is put after, in a link. */
  root: string;
  caller: Caller | null;
  /** Whether the reader may open the owner's view, or could with its token. */
  offersAdmin: boolean;
  /** For the owner's eyes alone. */
  configStatus(): ConfigStatus;
  /** Set in results whose clicks are counted. */
  clickReporter?: ClickReporter;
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

/** With no `title`, the site's name. */
export function titleOf({ settings, wording }: ViewContext, title?: string): string {
  const name = settings.title === SERVE_DEFAULTS.title ? wording.text("site-title") : settings.title;
  return title ? `${title} – ${name}` : name;
}

export function layout(viewContext: ViewContext, { title, navigation, head, isWide, isHome, main }: PageParts): Html {
  const { settings, wording, root, caller } = viewContext;
  const brand = html`<a class="brand" href="${root}"><img src="${root}assets/icon.svg" alt="" width="32" height="32"><span dir="auto">${titleOf(viewContext)}</span></a>`;
  return html`<!doctype html>
<html lang="${wording.language}" dir="${wording.direction}">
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
${caller && html`<script type="module" src="${root}assets/session.js"></script>`}${head}
</head>
<body class="${isWide && "wide"}">
<header class="masthead">${isHome ? html`<h1>${brand}</h1>` : brand}${navigation}${account(viewContext)}</header>
<main>${main}</main>
</body>
</html>`;
}

/** Who is signed in, and the way out. */
function account({ settings, wording, root, caller }: ViewContext): HtmlContent {
  const { name, by } = caller ?? {};
  const signOutUrl = by === "proxy" && settings.proxy?.signOutUrl;
  const signOut =
    by === "session"
      ? html`<form method="post" action="${root}sign-out"><button>${wording.say("sign-out")}</button></form>`
      : signOutUrl && html`<a class="quiet" href="${signOutUrl}">${wording.say("sign-out")}</a>`;
  if (name === undefined) return signOut;
  return html`<div class="account"><bdi class="quiet" title="${wording.text("signed-in-as", { name })}">${name}</bdi>${signOut}</div>`;
}

export function sendPage(reply: FastifyReply, page: Html): FastifyReply {
  return varyByLanguage(reply).type("text/html; charset=utf-8").send(page.toString());
}

export const LENS: Html = html`<svg viewBox="0 0 24 24" aria-hidden="true"><circle cx="10.5" cy="10.5" r="6.5"/><path d="m15.5 15.5 5 5"/></svg>`;

/** A small spider on its thread. */
export function iconOf(color: string): Html {
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="${color}"/><g stroke="#fff" stroke-width="1.6" stroke-linecap="round" fill="none"><path d="M16 0v13M12 16l-4-4-2 2M20 16l4-4 2 2M12 18H7l-2 3M20 18h5l2 3M12 20l-3 3v3M20 20l3 3v3"/><circle cx="16" cy="18" r="4.5" fill="#fff"/></g></svg>`;
}

const ERROR_KEYS: Record<number, "forbidden" | "not-found" | "too-many-requests" | undefined> = {
  403: "forbidden",
  404: "not-found",
  429: "too-many-requests",
};

export function errorPage(viewContext: ViewContext, status: number, message: string): Html {
  const { wording, root } = viewContext;
  const key = ERROR_KEYS[status] ?? (status < 500 ? "bad-request" : "server-error");
  const hasWayOut = key === "bad-request" || key === "forbidden";
  const help = hasWayOut ? wording.explainInFull(`${key}-help`, message) : wording.explain(`${key}-help`, message);
  const main = html`<section class="state"><h1>${wording.say(key)}</h1><p role="alert">${help}</p><p><a href="${root}">${wording.say("back-to-search")}</a></p></section>`;
  return layout(viewContext, { title: wording.text(key), main });
}

/** Its script hands `key` to the widget on `origin`, and closes the window. */
export function connectedPage(viewContext: ViewContext, origin: string, key: string): Html {
  const { wording, root } = viewContext;
  const main = html`<section class="state" data-origin="${origin}" data-key="${key}"><h1>${wording.say("signed-in")}</h1>
<p>${wording.say("go-back-to", { site: html`<bdi>${origin}</bdi>` })}</p><p><a href="${root}">${wording.say("open-search-page")}</a></p></section>`;
  const head = html`<script type="module" src="${root}assets/connect.js"></script>`;
  return layout(viewContext, { title: wording.text("signed-in"), head, main });
}
