import type { Backend, Hit } from "./backend.ts";
import { element } from "./dom.ts";
import type { DialogTranslator } from "./language.ts";
import type { ListedHit } from "./search-runner.ts";

function markedSnippet({ snippet, highlights }: Hit): (Node | string)[] {
  const pieces = highlights.flatMap(([start, end], i) => [
    snippet.slice(highlights[i - 1]?.[1] ?? 0, start),
    element("mark", {}, snippet.slice(start, end)),
  ]);
  return [...pieces, snippet.slice(highlights.at(-1)?.[1] ?? 0)];
}

/** The hits, as the options of the box. The focus stays in the box, which names the selected one. */
export class HitList {
  readonly element = element("div", { id: "hits", role: "listbox", tabindex: "-1", hidden: "" });
  selected = 0;
  readonly #input: HTMLInputElement;
  readonly #backend: Backend;
  readonly #onLeave: () => void;
  #hits: readonly ListedHit[] = [];

  /** `onLeave` is called when a hit is about to open in this tab. */
  constructor(input: HTMLInputElement, backend: Backend, onLeave: () => void) {
    this.#input = input;
    this.#backend = backend;
    this.#onLeave = onLeave;
  }

  /** If the hits continue those that are there, the first new one is selected. */
  show(hits: readonly ListedHit[], translator: DialogTranslator): void {
    const kept = hits[0] === this.#hits[0] ? this.#hits.length : 0;
    if (kept > 0 && kept === hits.length) return;
    this.#hits = hits;
    if (kept === 0) this.element.replaceChildren();
    this.element.append(...hits.slice(kept).map((hit, i) => this.#optionOf(hit, kept + i, translator)));
    this.element.hidden = hits.length === 0;
    this.#input.ariaExpanded = String(hits.length > 0);
    this.select(kept, "start");
  }

  /** Past either end, it wraps round. */
  select(index: number, block: "start" | "nearest" = "nearest"): void {
    const list = this.element;
    const options = [...list.children] as HTMLElement[];
    this.selected = (index + options.length) % options.length || 0;
    for (const [i, option] of options.entries()) option.ariaSelected = String(i === this.selected);
    const option = options[this.selected];
    if (!option) {
      this.#input.removeAttribute("aria-activedescendant");
      return;
    }
    this.#input.setAttribute("aria-activedescendant", option.id);
    // `scrollIntoView` would also move a phone's view of the page.
    const padding = options[0].offsetTop;
    const top = option.offsetTop - padding;
    const least = option.offsetTop + option.offsetHeight + padding - list.clientHeight;
    list.scrollTop = block === "start" ? top : Math.min(top, Math.max(least, list.scrollTop));
  }

  openSelected(inNewTab: boolean): void {
    const option = this.element.children[this.selected] as HTMLAnchorElement | undefined;
    if (option && inNewTab) {
      this.#hits[this.selected].reportClick();
      open(option.href, "_blank", "noopener");
    } else option?.click();
  }

  #optionOf(hit: ListedHit, index: number, translator: DialogTranslator): HTMLElement {
    const { title, url, language, section, line, sender, reportClick } = hit;
    const heading = element("strong", {}, title || url);
    if (section && section.title !== title) heading.append(element("span", {}, ` › ${section.title}`));
    if (line !== undefined)
      heading.append(element("span", {}, ` › ${translator.text("line-number", { number: String(line) })}`));
    const href = this.#backend.linkTo(hit);
    const option = element(
      "a",
      { id: `hit-${index}`, role: "option", href, lang: language, dir: "auto", tabindex: "-1" },
      heading,
      element("small", { dir: "auto" }, ...markedSnippet(hit)),
    );
    if (sender) option.append(element("i", { dir: "auto" }, sender));
    const note = hit.nameOnly ? "name-only" : hit.matched === "meaning" && "near-in-meaning";
    if (note) option.append(element("i", { lang: translator.language }, translator.text(note)));
    option.addEventListener("click", ({ ctrlKey, metaKey, shiftKey }) => {
      reportClick();
      if (!ctrlKey && !metaKey && !shiftKey) this.#onLeave();
    });
    option.addEventListener("auxclick", ({ button }) => button === 1 && reportClick());
    return option;
  }
}
