/** Markup that is safe to send. Only the `html` tag makes it, so all other text is escaped on its way in. */
class Markup {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  toString(): string {
    return this.#text;
  }
}

export type Html = Markup;
/** False, null and undefined leave nothing, so that `condition && html` works. */
export type HtmlContent = Html | string | number | false | null | undefined | readonly HtmlContent[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function render(content: HtmlContent): string {
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return String(content).replace(/[&<>"']/g, (character) => ENTITIES[character]);
}

/** Attribute values must be in quotes, and a URL's scheme is the caller's to check. */
export function html(strings: TemplateStringsArray, ...values: HtmlContent[]): Html {
  return new Markup(strings.reduce((text, string, i) => text + render(values[i - 1]) + string));
}

/** A query string with its question mark, less the parameters that have no value. */
export function queryString(parameters: Record<string, string | number | false | undefined>): string {
  const given = Object.entries(parameters).flatMap(([name, value]): [string, string][] =>
    value ? [[name, String(value)]] : [],
  );
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}
