/** Site owners put these on elements to exclude them or to mark them as the main content. */
export const IGNORE_ATTRIBUTE = "data-itsy-ignore";
export const CONTENT_ATTRIBUTE = "data-itsy-content";

/** All attributes of a start tag, by lower-case name, in source order. */
export type RawAttributes = Record<string, string>;
export type OtherAttributes = Record<string, string | undefined>;

const NONE: OtherAttributes = Object.create(null);

/** A start tag's attributes. The frequently read ones are fields, which are much faster than keys of a record. */
export class Attributes {
  id: string | undefined;
  class: string | undefined;
  href: string | undefined;
  title: string | undefined;
  role: string | undefined;
  rel: string | undefined;
  lang: string | undefined;
  itemprop: string | undefined;
  itemtype: string | undefined;
  isIgnored = false;
  isContent = false;
  other = NONE;

  /** `name` is in lower case. If an attribute is repeated, the first value wins. */
  set(name: string, value: string): void {
    if (name === "class") this.class ??= value;
    else if (name === "href" || name === "xlink:href") this.href ??= value;
    else if (name === "title") this.title ??= value;
    else if (name === "id") this.id ??= value;
    else if (name === "role") this.role ??= value;
    else if (name === "rel") this.rel ??= value;
    else if (name === "lang" || name === "xml:lang") this.lang ||= value;
    else if (name === "itemprop") this.itemprop ??= value;
    else if (name === "itemtype") this.itemtype ??= value;
    else if (name === IGNORE_ATTRIBUTE) this.isIgnored = true;
    else if (name === CONTENT_ATTRIBUTE) this.isContent = true;
    else {
      if (this.other === NONE) this.other = Object.create(null);
      this.other[name] ??= value;
    }
  }
}

export const NO_ATTRIBUTES = new Attributes();
