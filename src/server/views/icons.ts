import { type Html, html } from "./html.ts";

export const LENS: Html = html`<svg viewBox="0 0 24 24" aria-hidden="true"><circle cx="10.5" cy="10.5" r="6.5"/><path d="m15.5 15.5 5 5"/></svg>`;

/** A small spider on its thread. */
export function iconOf(color: string): Html {
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="${color}"/><g stroke="#fff" stroke-width="1.6" stroke-linecap="round" fill="none"><path d="M16 0v13M12 16l-4-4-2 2M20 16l4-4 2 2M12 18H7l-2 3M20 18h5l2 3M12 20l-3 3v3M20 20l3 3v3"/><circle cx="16" cy="18" r="4.5" fill="#fff"/></g></svg>`;
}
