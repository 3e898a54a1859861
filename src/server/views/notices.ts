import { STATUS_CODES } from "node:http";
import type { Role } from "../guards/tokens.ts";
import { type Html, html } from "./html.ts";
import { type Frame, layout, sentence } from "./layout.ts";

export function errorPage(frame: Frame, status: number, message: string): Html {
  const title = STATUS_CODES[status] ?? "Error";
  const main = html`<section class="state"><h1>${title}</h1><p role="alert">${sentence(message)}</p><p><a href="${frame.root}">Back to the search</a></p></section>`;
  return layout(frame, { title, main });
}

/** Its script hands `key` to the widget on `origin`, and closes the window. */
export function connectedPage(frame: Frame, origin: string, key: string): Html {
  const main = html`<section class="state" data-origin="${origin}" data-key="${key}"><h1>You are signed in</h1>
<p>Go back to ${origin}, or <a href="${frame.root}">search here</a>.</p></section>`;
  const head = html`<script type="module" src="${frame.root}assets/connect.js"></script>`;
  return layout(frame, { title: "Signed in", head, main });
}

/** `next` is the path to go on to. */
export function signInPage(frame: Frame, role: Role, next: string, wasWrong: boolean): Html {
  const main = html`<section class="state"><h1>Sign in</h1>
<p>${role === "owner" ? "This is the owner’s view." : "This search is private. Its owner can give you the token."}</p>
${wasWrong && html`<p class="problem" role="alert">That is not the token.</p>`}
<form class="inline-form" method="post" action="${frame.root}sign-in">
<input type="hidden" name="role" value="${role}"><input type="hidden" name="next" value="${next}">
<label>${role === "owner" ? "Admin" : "Access"} token<input type="password" name="token" autocomplete="current-password" required autofocus></label>
<button class="primary">Sign in</button>
</form></section>`;
  return layout(frame, { title: "Sign in", main });
}
