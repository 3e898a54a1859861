import type { ConfigStatus } from "../../reloading/reloader.ts";
import { type HtmlContent, html } from "../html.ts";

/** Says on every page of the admin what of itsy.toml is not in force. */
export function configBanners({ path, problem, needsRestart }: ConfigStatus): HtmlContent {
  return [
    problem !== null &&
      html`<p class="problem" id="config-problem">The configuration file has a mistake, so the last good settings hold. ${problem}</p>`,
    needsRestart.length > 0 &&
      html`<p class="banner">Restart the server for these keys of ${path} to hold: ${needsRestart.join(", ")}.</p>`,
  ];
}
