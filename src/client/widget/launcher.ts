import { element, setText } from "./dom.ts";
import type { DialogTranslator } from "./language.ts";
import { OPENER } from "./opening.ts";
import { fitToScreen, layoutFrame, onScreenChange } from "./viewport.ts";

/** A smaller button is there only for screen readers. */
const LEAST_BUTTON_PX = 4;

function isUsable({ target, intersectionRect: { width, height } }: IntersectionObserverEntry): boolean {
  const { left, right, bottom } = target.getBoundingClientRect();
  return (
    Math.min(width, height) > LEAST_BUTTON_PX &&
    // On a phone, the far side of a wide page is off the screen.
    left + scrollX < document.documentElement.clientWidth &&
    right + scrollX > 0 &&
    bottom + scrollY > 0 &&
    target.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    !target.matches(":disabled")
  );
}

/** The button in the corner. A phone has no Ctrl-K, so it is there whenever the site shows no button of its own. */
export class Launcher {
  readonly #label = element("span");
  readonly #button = element(
    "button",
    {
      type: "button",
      class: "launcher",
      hidden: "",
      "aria-haspopup": "dialog",
      "aria-keyshortcuts": "Control+K Meta+K",
    },
    this.#label,
    element("kbd", { dir: "ltr", "aria-hidden": "true" }, /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K"),
  );
  readonly #openers = new Map<Element, IntersectionObserverEntry>();
  /** It sees what a drawer or a folded menu clips. With the margin, a button that has scrolled away still counts. */
  readonly #observer = new IntersectionObserver(
    (entries) => {
      for (const entry of entries) this.#openers.set(entry.target, entry);
      this.#button.hidden = [...this.#openers.values()].some(isUsable);
    },
    { root: document, rootMargin: "1000000px 0px", threshold: [0, 0.5] },
  );

  constructor(open: () => void, signal: AbortSignal) {
    layoutFrame.append(this.#button);
    this.#button.addEventListener("click", open);
    onScreenChange(() => this.#place(), signal);
    signal.addEventListener("abort", () => this.#observer.disconnect());
  }

  update(translator: DialogTranslator, isWanted: boolean): void {
    setText(this.#label, translator.text("search"));
    if (!layoutFrame.matches(":popover-open")) layoutFrame.showPopover();
    this.#place();
    const openers = isWanted ? document.querySelectorAll(OPENER) : [];
    // An element that is observed anew is reported at once.
    this.#observer.takeRecords();
    this.#observer.disconnect();
    this.#openers.clear();
    for (const opener of openers) this.#observer.observe(opener);
    if (openers.length === 0) this.#button.hidden = !isWanted;
  }

  #place(): void {
    fitToScreen(layoutFrame);
    // Where the whole width is in sight, the browser follows its own toolbars more smoothly than a script can.
    this.#button.classList.toggle("follows", (visualViewport as VisualViewport).width + 1 < layoutFrame.offsetWidth);
  }
}
