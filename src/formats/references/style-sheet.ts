import { decode } from "../decode.ts";
import { rewriteCss } from "./css.ts";
import { type Replace, replaced } from "./markup.ts";

/** A style sheet's text, with each address in it replaced. */
export function rewriteStyleSheet(body: Buffer, charset: string | undefined, url: string, replace: Replace): string {
  const declared = /^@charset "([\w-]+)";/.exec(body.toString("latin1", 0, 100))?.[1];
  return rewriteCss(decode(body, charset ?? declared ?? "utf-8"), (href) => replaced(href, url, "asset", replace));
}
