import type { LRUCache } from "lru-cache";
import { lruCache } from "../../base/cache.ts";
import { entryOf } from "../../base/collections.ts";
import { MESSAGES, type MessageKey } from "../../messages/table.ts";
import { Translator } from "../../messages/translator.ts";
import type { Settings } from "../settings.ts";
import { type Html, type HtmlContent, html } from "./html.ts";

const LANGUAGE_TAG = /^[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2})?$/;
const MAX_REMEMBERED = 500;

/** A page's texts, numbers and dates in one language. */
export class Wording {
  readonly language: string;
  readonly direction: "ltr" | "rtl";
  readonly #translator: Translator<MessageKey>;
  /** The texts that have no placeholder. */
  readonly #fixed = new Map<MessageKey, string>();
  readonly #numbers: Intl.NumberFormat;
  readonly #days: Intl.DateTimeFormat;
  readonly #languages: Intl.DisplayNames;

  constructor(translator: Translator<MessageKey>) {
    const locales = [translator.language, "en"];
    this.language = translator.language;
    this.direction = translator.direction;
    this.#translator = translator;
    this.#numbers = new Intl.NumberFormat(locales);
    this.#days = new Intl.DateTimeFormat(locales, { dateStyle: "medium", timeZone: "UTC" });
    this.#languages = new Intl.DisplayNames(locales, { type: "language" });
  }

  /** A value may be markup. The text itself is escaped like any other. */
  say(key: MessageKey, values?: Record<string, HtmlContent>): HtmlContent {
    return values ? this.#translator.parts(key, values) : this.text(key);
  }

  text(key: MessageKey, values?: Record<string, string | number>): string {
    return values ? this.#translator.text(key, values) : entryOf(this.#fixed, key, () => this.#translator.text(key));
  }

  /** The server's messages are exact, and in English. A reader of another language gets the table's broader one. */
  explain(key: MessageKey, message: string): string {
    return this.isEnglish ? sentence(message) : this.text(key);
  }

  /** For a `message` whose details the broader one cannot do without. */
  explainInFull(key: MessageKey, message: string): HtmlContent {
    const details = !this.isEnglish && html` <small><bdi lang="en">${sentence(message)}</bdi></small>`;
    return [this.explain(key, message), details];
  }

  number(value: number): string {
    return this.#numbers.format(value);
  }

  day(iso: string): Html {
    return html`<time datetime="${iso}" dir="${this.direction}">${this.#days.format(new Date(iso))}</time>`;
  }

  languageName(tag: string): string {
    return (LANGUAGE_TAG.test(tag) && this.#languages.of(tag)) || tag;
  }

  get isEnglish(): boolean {
    return /^en\b/.test(this.language);
  }
}

const wordings = new WeakMap<Settings, LRUCache<string, Wording>>();

/** Formatters are slow to make, so a wording is kept under its language, and under the preferences that led to it. */
export function wordingFor(settings: Settings, preferences: readonly string[]): Wording {
  const known = wordings.get(settings) ?? lruCache<string, Wording>(MAX_REMEMBERED);
  wordings.set(settings, known);
  const key = preferences.join();
  const kept = known.get(key);
  if (kept) return kept;
  const translator = new Translator(MESSAGES, settings.messages, preferences);
  const wording = known.get(translator.language) ?? new Wording(translator);
  known.set(translator.language, wording).set(key, wording);
  return wording;
}

const ownNames = lruCache<string, string>(MAX_REMEMBERED);

/** What a language's own readers call it. */
export function ownNameOf(tag: string): string {
  if (!LANGUAGE_TAG.test(tag)) return tag;
  const name = ownNames.get(tag) ?? new Intl.DisplayNames([tag, "en"], { type: "language" }).of(tag) ?? tag;
  ownNames.set(tag, name);
  return name;
}

/** A message of the command line's as a sentence. */
export function sentence(message: string): string {
  return /^[a-z]+ /.test(message) ? `${message[0].toUpperCase()}${message.slice(1).replace(/(?<!\?)$/, ".")}` : message;
}
