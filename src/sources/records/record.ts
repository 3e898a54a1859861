import { stripVTControlCharacters } from "node:util";
import { PRINCIPAL_FORMS, parsePrincipal } from "../../config/principals.ts";
import { parseDate } from "../../document/dates.ts";
import { type Document, newDocument } from "../../document/document.ts";
import { languageTag } from "../../document/language.ts";
import { asTitle, paragraphsOf } from "../../document/plain-text.ts";
import { readFragment } from "../../formats/html/fragment.ts";
import { MAX_URL_LENGTH, recordKey } from "../../url/normalize.ts";

/** A page that a file or a program gives whole. */
export interface PageRecord {
  /** Its key: a URL of any scheme. */
  url: string;
  title?: string;
  text?: string;
  /** Read as a web page is, if there is no `text`. */
  html?: string;
  /** ISO 8601. */
  date?: string | Date | null;
  language?: string | null;
  /** Values to filter by, as `meta.NAME:value`. */
  meta?: Record<string, string>;
  /** Who may read it, as in `["group:hr", "user:ann@example.com"]`. An empty list admits nobody. */
  readers?: readonly string[] | null;
}

export interface KeyedDocument {
  url: string;
  document: Document;
  readers: string[] | null;
}

/** What other programs call a record's text. */
const OTHER_TEXT_FIELDS = ["body", "content", "contents", "markdown", "description", "summary"];

const isObject = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isScalar = (value: unknown): boolean => ["string", "number", "boolean"].includes(typeof value);

/** Throws an error whose message says what is wrong with `value`. Names of fields may be in any case. */
export function readRecord(value: unknown): KeyedDocument {
  if (!isObject(value)) throw new Error('it is not an object with "url", "title" and "text"');
  const fields = new Map(
    Object.entries(value).map(([name, field]) => [
      name.trim().toLowerCase(),
      field instanceof Date ? field.toJSON() : field,
    ]),
  );
  const textOf = (name: string): string => {
    const field = fields.get(name) ?? "";
    if (!isScalar(field)) throw new Error(`its "${name}" is not a string`);
    return String(field);
  };
  const url = textOf("url").length <= MAX_URL_LENGTH ? recordKey(textOf("url")) : null;
  if (url === null)
    throw new Error(
      `it needs a "url" with a scheme, such as https://example.com/a or shop:42, of at most ${MAX_URL_LENGTH} characters`,
    );
  const readers = readersOf(value, url);
  if (!["title", "text", "html"].some((name) => fields.has(name)))
    throw new Error('it has no "title", "text" or "html"');
  const hasBody = textOf("text") !== "" || textOf("html") !== "";
  const misnamed = hasBody ? undefined : OTHER_TEXT_FIELDS.find((name) => fields.get(name));
  if (misnamed) throw new Error(`its "${misnamed}" would not be searched; call that field "text" or "html"`);
  const page = textOf("text") === "" && hasBody ? readFragment(textOf("html")) : null;
  const [rawDate, rawLanguage] = [textOf("date").trim(), textOf("language").trim()];
  const date = parseDate(rawDate);
  if (rawDate !== "" && date === null)
    throw new Error(`its "date" ${JSON.stringify(rawDate.slice(0, 40))} is not one such as 2026-03-01`);
  const language = languageTag(rawLanguage);
  if (rawLanguage !== "" && language === "")
    throw new Error(`its "language" ${JSON.stringify(rawLanguage.slice(0, 40))} is not a tag such as en or pt-BR`);
  const parts = {
    title: asTitle(textOf("title")) || (page?.title ?? ""),
    blocks: page?.blocks ?? paragraphsOf(stripVTControlCharacters(textOf("text"))),
    date,
    language,
    meta: metaOf(fields.get("meta") ?? {}),
  };
  return { url, document: newDocument("record", parts), readers };
}

/** The record that is stored at `url` must not stay open because the rule that was to shut it has a mistake. */
export class UnreadableReaders extends Error {
  readonly url: string;

  constructor(url: string, message: string) {
    super(message);
    this.url = url;
  }
}

function readersOf(record: object, url: string): string[] | null {
  const refuse = (problem: string): never => {
    throw new UnreadableReaders(url, problem);
  };
  const [field, other] = Object.entries(record).filter(([name]) => /^\s*readers?\s*$/i.test(name));
  if (other) refuse('it has "readers" twice');
  if (field && !/s/i.test(field[0])) refuse('its "reader" would keep nobody out; call that field "readers"');
  if ((field?.[1] ?? null) === null) return null;
  const readers = [field[1]].flat().map((text) => {
    const principal = typeof text === "string" ? parsePrincipal(text) : null;
    return (
      principal ??
      refuse(`its "readers" must each be ${PRINCIPAL_FORMS}, not ${String(JSON.stringify(text)).slice(0, 40)}`)
    );
  });
  return [...new Set(readers)].sort();
}

function metaOf(meta: unknown): Record<string, string> {
  if (!isObject(meta)) throw new Error('its "meta" is not an object of strings');
  const entries = Object.entries(meta).filter(([, value]) => value !== null && value !== undefined);
  const wrong = entries.find(([, value]) => !isScalar(value));
  if (wrong) throw new Error(`its "meta.${wrong[0].slice(0, 40)}" is not a string`);
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}
