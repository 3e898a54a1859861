/** A message in one language. With plural forms, the value of `{count}` chooses among them. */
export type MessageText = string | ({ other: string } & { [Form in Intl.LDMLPluralRule]?: string });
/** From a message's key to its text in each language. */
export type MessageTable<Key extends string = string> = Record<Key, { en: MessageText } & Record<string, MessageText>>;
/** The `[messages]` of `itsy.toml`: from a language's tag to its texts by key. They come before the table's. */
export type OwnerMessages = Record<string, Record<string, MessageText>>;

/** Splitting a text by it leaves the placeholders' names at the odd places. */
export const PLACEHOLDER = /\{(\w+)\}/g;
const RIGHT_TO_LEFT_SCRIPTS = /Adlm|Arab|Hebr|Nkoo|Rohg|Syrc|Thaa/;

/** Those of `languages` that a reader of `tag` reads, the closest first: for de-AT, de-AT and then de. */
function matchesOf(tag: string, languages: readonly string[]): string[] {
  const wanted = `${tag.trim().replaceAll("_", "-")}-`.toLowerCase();
  return languages
    .filter((language) => wanted.startsWith(`${language.toLowerCase()}-`))
    .sort((a, b) => b.length - a.length);
}

/** A table's messages in the first of a reader's languages that it has. A text that is missing there is English. */
export class Translator<Key extends string> {
  readonly language: string;
  readonly direction: "ltr" | "rtl";
  readonly #table: MessageTable<Key>;
  readonly #owner: OwnerMessages;
  /** Where a text is looked for, in order. */
  readonly #fallbacks: string[];

  /** `preferences` are language tags, the most wanted first. One that is malformed is passed over. */
  constructor(table: MessageTable<Key>, owner: OwnerMessages, preferences: readonly string[]) {
    const [firstRow] = Object.values<object>(table);
    const languages = Object.keys({ ...firstRow, ...owner });
    const matches = preferences.map((tag) => matchesOf(tag, languages)).find(({ length }) => length > 0);
    this.#table = table;
    this.#owner = owner;
    this.#fallbacks = [...(matches ?? []), "en"];
    this.language = this.#fallbacks[0];
    const { script = "" } = new Intl.Locale(this.language).maximize();
    this.direction = RIGHT_TO_LEFT_SCRIPTS.test(script) ? "rtl" : "ltr";
  }

  text(key: Key, values: Record<string, string | number> = {}): string {
    return this.parts(key, values).join("");
  }

  /** The message in pieces, so that a value may be markup. A number is written as the language writes it. */
  parts<Value>(key: Key, values: Record<string, Value | number>): (Value | string)[] {
    const textIn = (language: string): MessageText => this.#owner[language]?.[key] ?? this.#table[key][language];
    const language = this.#fallbacks.find((tag) => textIn(tag) !== undefined) ?? "en";
    const text = textIn(language);
    const form =
      typeof text === "string"
        ? text
        : (text[new Intl.PluralRules(language).select(Number(values.count))] ?? text.other);
    return form.split(PLACEHOLDER).map((piece, i) => {
      const value = i % 2 === 0 ? piece : values[piece];
      return typeof value === "number" ? value.toLocaleString(language) : value;
    });
  }
}
