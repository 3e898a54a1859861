const withoutQuery = (url: string): string => url.replace(/[?#].*/, "");

/** The tag that loaded the dialog. It must be made while the script first runs. */
export class ScriptTag {
  #element = (document.currentScript ?? document.querySelector('script[src*="widget.js"]')) as HTMLScriptElement;
  /** It is kept, since a relative `src` means something else after `pushState`. */
  readonly url = withoutQuery(this.#element.src);

  /** The `data-` attributes as they are now. A site that swaps its pages in place brings a new tag with each. */
  get options(): DOMStringMap {
    this.#element = [...document.scripts].findLast(({ src }) => withoutQuery(src) === this.url) ?? this.#element;
    return this.#element.dataset;
  }
}
