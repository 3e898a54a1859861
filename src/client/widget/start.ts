import type { Backend } from "./backend.ts";
import { SearchDialog } from "./dialog.ts";
import { capture, element } from "./dom.ts";
import { translatorForPage } from "./language.ts";
import { Launcher } from "./launcher.ts";
import { listenForOpening } from "./opening.ts";
import { ScriptTag } from "./script-tag.ts";
import { STYLES } from "./settings.ts";
import { layoutFrame } from "./viewport.ts";

/** An animation may change the page at every frame. */
const FOLLOW_PAUSE_MS = 100;
/** Where one run of the script finds what an earlier one started. */
const RUNNING = Symbol.for("itsy.widget");
const page = document as Document & { [RUNNING]?: { url: string; stopper: AbortController } };

/**
 * Gives the page its one dialog. Turbo and its like run the tag again for each page, which changes nothing unless it
 * has another `src`. That one's dialog then takes over, and `signal` tells the old backend to stop.
 */
export function startWidget(backendFor: (tag: ScriptTag, signal: AbortSignal) => Backend): void {
  const tag = new ScriptTag();
  if (page[RUNNING]?.url === tag.url) return;
  page[RUNNING]?.stopper.abort();
  const stopper = new AbortController();
  const { signal } = stopper;
  page[RUNNING] = { url: tag.url, stopper };

  const host = document.createElement("itsy-search");
  const dialog = new SearchDialog(host, backendFor(tag, signal), tag, signal);
  const launcher = new Launcher(open, signal);
  const root = element("div", { class: "root" }, layoutFrame, dialog.element);
  const shadow = host.attachShadow({ mode: "open" });
  // A sheet that is made in script needs no leave from the site's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(root);

  function followPage(): void {
    const { documentElement, body } = document;
    if (signal.aborted || !body) return;
    if (!host.isConnected) {
      dialog.close();
      // Outside the body, it outlives a swap of the body, and is no part of the body's layout or of its selectors.
      documentElement.append(host);
    }
    const translator = translatorForPage();
    root.lang = translator.language;
    root.dir = translator.direction;
    // A site with a switch for its theme says which is on. Otherwise the reader's system does.
    root.style.colorScheme = getComputedStyle(body).colorScheme.replace("normal", "");
    root.style.zoom = String(1 / (documentElement.currentCSSZoom ?? 1));
    launcher.update(translator, tag.options.button !== "false");
    dialog.update(translator);
  }

  function open(): void {
    followPage();
    dialog.open();
  }

  let timer: number | undefined;
  function followPageSoon(): void {
    if (timer !== undefined) return;
    timer = setTimeout(() => {
      timer = undefined;
      followPage();
    }, FOLLOW_PAUSE_MS);
  }

  const observer = new MutationObserver(followPageSoon);
  function watchPage(): void {
    observer.observe(document, { subtree: true, childList: true, attributes: true });
    // These can show or hide a site's own button with no change to the markup.
    capture(["resize", "transitionend", "animationend", "change"], followPageSoon, signal);
    // A stylesheet's `load` does not reach the window.
    document.addEventListener("load", followPageSoon, { capture: true, signal });
    followPage();
  }

  listenForOpening(open, signal);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watchPage, { signal });
  else watchPage();
  signal.addEventListener("abort", () => {
    observer.disconnect();
    dialog.close();
    host.remove();
  });
}
