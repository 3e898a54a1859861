import type { Backend, Query } from "./backend.ts";
import { element, setText } from "./dom.ts";
import { HitList } from "./hit-list.ts";
import { shieldKeys } from "./key-shield.ts";
import { type DialogTranslator, pageLanguage, translatorForPage } from "./language.ts";
import { isShortcut } from "./opening.ts";
import type { ScriptTag } from "./script-tag.ts";
import { lockScroll } from "./scroll-lock.ts";
import { SearchRunner } from "./search-runner.ts";
import { statusOf } from "./status.ts";
import { keepOnScreen } from "./viewport.ts";

const HITS_PER_PAGE_KEY = 4;

/** The modal dialog: its box, its hits, and the line of status and remedies under them. */
export class SearchDialog {
  readonly #input = element("input", {
    type: "search",
    role: "combobox",
    autocomplete: "off",
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: "false",
    enterkeyhint: "go",
    "aria-autocomplete": "list",
    "aria-controls": "hits",
    "aria-expanded": "false",
  });
  readonly #closeButton = element("button", { type: "button" });
  readonly #status = element("p", { role: "status" });
  /** Shows more hits, tries again or signs in, whichever the state calls for. */
  readonly #actionButton = element("button", { type: "button" });
  readonly #allResults = element("a");
  readonly #footer = element("div", { class: "bottom" }, this.#status, this.#actionButton, this.#allResults);
  readonly element = element("dialog");
  readonly #backend: Backend;
  readonly #tag: ScriptTag;
  readonly #list: HitList;
  readonly #runner: SearchRunner;
  #translator = translatorForPage();
  /** It ends what lasts only while the dialog is open. */
  #opening?: AbortController;
  /** An Enter that came before the hits for its query. */
  #earlyEnter?: { inNewTab: boolean };

  constructor(host: HTMLElement, backend: Backend, tag: ScriptTag, signal: AbortSignal) {
    const dialog = this.element;
    this.#backend = backend;
    this.#tag = tag;
    // A link to a section of this very page loads nothing, and the dialog would stay.
    this.#list = new HitList(this.#input, backend, () => this.close());
    this.#runner = new SearchRunner(backend, () => this.#onStateChange());
    dialog.append(element("div", { class: "top" }, this.#input, this.#closeButton), this.#list.element, this.#footer);

    shieldKeys(host, dialog, this.#input, (event) => this.#onKey(event), signal);
    this.#input.addEventListener("input", (event) => {
      event.stopPropagation();
      this.#earlyEnter = undefined;
      this.update(this.#translator);
      if (this.#input.value.trim() === "") backend.reportEnd?.(this.#query());
    });
    this.#closeButton.addEventListener("click", () => this.close());
    this.#actionButton.addEventListener("click", (event) => this.#act(event));
    // The browser closes it too, as for a phone's Back.
    dialog.addEventListener("close", () => dialog.open || this.close());
    this.#closeOnBackdropClick();
  }

  open(): void {
    if (this.element.open) return;
    this.#opening?.abort();
    this.#opening = new AbortController();
    const { signal } = this.#opening;
    keepOnScreen(this.element, signal);
    lockScroll(this.#list.element, signal);
    // A reader who comes back to the tab may have signed in elsewhere.
    for (const type of ["online", "focus"]) addEventListener(type, () => this.#runner.resume(), { signal });
    addEventListener("popstate", () => this.close(), { signal });
    this.element.showModal();
    this.#input.focus({ preventScroll: true });
    this.#input.select();
    this.#backend.warmUp?.();
    this.#runner.search(this.#query());
    this.#runner.resume();
    this.#render();
    this.#list.select(this.#list.selected);
  }

  close(): void {
    this.#earlyEnter = undefined;
    this.#opening?.abort();
    this.#runner.pause();
    // If nothing else had the focus, a browser would leave it in the hidden box for a while.
    this.#input.blur();
    this.element.close();
  }

  /** Follows a change in the box, the tag's attributes or the page's language. */
  update(translator: DialogTranslator): void {
    this.#translator = translator;
    if (!this.element.open) return;
    this.#runner.search(this.#query());
    this.#render();
  }

  #query(): Query {
    return { text: this.#input.value, filter: this.#tag.options.filter ?? "", language: pageLanguage() };
  }

  #onStateChange(): void {
    this.#render();
    const enter = this.#earlyEnter;
    if (!enter || this.#runner.isPending) return;
    this.#earlyEnter = undefined;
    this.#openOrEnd(enter.inNewTab);
  }

  #openOrEnd(inNewTab: boolean): void {
    const { hits, results, query } = this.#runner.state;
    if (hits.length > 0) this.#list.openSelected(inNewTab);
    else if (results) this.#backend.reportEnd?.(query);
  }

  #render(): void {
    const translator = this.#translator;
    const { state } = this.#runner;
    const { hits, hasMore, failure } = state;
    const input = this.#input;
    const name = translator.text("search");
    this.element.ariaLabel = name;
    input.ariaLabel = name;
    input.placeholder = this.#tag.options.placeholder ?? name;
    // An empty box would be left to right, whatever its placeholder.
    input.dir = input.value ? "auto" : translator.direction;
    setText(this.#closeButton, translator.text("close"));
    this.#list.element.ariaLabel = translator.text("results");
    this.#list.show(hits, translator);
    setText(this.#status, statusOf(state, translator));

    const signIn = failure?.remedy.signIn;
    const mayPass = failure?.kind === "unreachable" || failure?.kind === "failed";
    this.#actionButton.hidden = !(failure ? signIn || mayPass : hasMore);
    setText(this.#actionButton, translator.text(signIn ? "sign-in" : failure ? "try-again" : "more-results"));

    // The search's own page works for a reader who is kept out here.
    const isKeptOut = failure?.kind === "private" || failure?.kind === "refused";
    const link = (isKeptOut || hits.length > 0) && this.#backend.linkToAllResults?.(this.#query());
    this.#allResults.hidden = !link;
    this.#allResults.href = link || "";
    setText(this.#allResults, translator.text(isKeptOut ? "open-search-page" : "all-results"));
  }

  #act({ detail: clicks }: MouseEvent): void {
    const runner = this.#runner;
    const { failure } = runner.state;
    // The button may now vanish. After a tap the focus stays, or a phone's keyboard would cover the new hits.
    if (clicks === 0) this.#input.focus();
    if (failure?.remedy.signIn)
      void failure.remedy.signIn().then(() => {
        this.#input.focus();
        runner.retry();
      });
    else if (failure) runner.retry();
    else runner.showMore();
  }

  #onKey(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, repeat } = event;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: HITS_PER_PAGE_KEY, PageUp: -HITS_PER_PAGE_KEY }[key];
    if (step && !ctrlKey && !metaKey) this.#move(step);
    else if (key === "Escape" || isShortcut(event)) repeat || this.close();
    else if (key === "Enter" && event.composedPath()[0] === this.#input) repeat || this.#enter(ctrlKey || metaKey);
    else return;
    event.preventDefault();
  }

  #move(step: number): void {
    const { hits, hasMore } = this.#runner.state;
    const last = hits.length - 1;
    const next = this.#list.selected + step;
    this.#input.focus();
    if (hasMore && step > 0 && this.#list.selected === last) this.#runner.showMore();
    else this.#list.select(Math.abs(step) === 1 ? next : Math.max(0, Math.min(next, last)));
  }

  #enter(inNewTab: boolean): void {
    const runner = this.#runner;
    // The filter may have changed a moment ago.
    runner.search(this.#query());
    if (runner.isPending) this.#earlyEnter = { inNewTab };
    else if (runner.state.hits.length === 0 && runner.state.failure) runner.retry();
    else this.#openOrEnd(inNewTab);
  }

  /** A drag that selects the query and ends outside is a click on the dialog too, so both of its ends are checked. */
  #closeOnBackdropClick(): void {
    const dialog = this.element;
    let isOnBackdrop = false;
    dialog.addEventListener("pointerdown", ({ target }) => {
      isOnBackdrop = target === dialog;
    });
    dialog.addEventListener("pointerup", ({ target }) => {
      isOnBackdrop &&= target === dialog;
    });
    dialog.addEventListener("click", ({ target }) => isOnBackdrop && target === dialog && this.close());
  }
}
