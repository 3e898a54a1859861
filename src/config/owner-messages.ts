// Checks the `[messages]` of itsy.toml against the table that they extend.
import { didYouMean } from "../base/edit-distance.ts";
import { MESSAGES } from "../messages/table.ts";
import { type MessageTable, type MessageText, type OwnerMessages, PLACEHOLDER } from "../messages/translator.ts";

const TABLE: MessageTable = MESSAGES;
const PLURAL_FORMS = ["zero", "one", "two", "few", "many", "other"];

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

export function readMessages(given: unknown): OwnerMessages {
  const shape = "messages must have a table for each language, such as [messages.nl]";
  if (!isTable(given)) throw new Error(shape);
  const messages: OwnerMessages = {};
  for (const [tag, texts] of Object.entries(given)) {
    if (!isTable(texts)) throw new Error(shape);
    const language = canonicalTag(tag);
    messages[language] ??= {};
    for (const [key, text] of Object.entries(texts)) messages[language][key] = readText(key, text, `[messages.${tag}]`);
  }
  return messages;
}

function canonicalTag(tag: string): string {
  try {
    const { language, baseName } = new Intl.Locale(tag.replaceAll("_", "-"));
    // A name such as "dutch" is well formed, but no browser asks for it.
    if (language.length <= 3) return baseName;
  } catch {
    // A malformed tag gets the same advice.
  }
  throw new Error(`[messages.${tag}] must be named by a language tag, such as nl or pt-BR`);
}

function readText(key: string, text: unknown, table: string): MessageText {
  if (!Object.hasOwn(TABLE, key))
    throw new Error(`unknown key "${key}" in ${table}${didYouMean(key, Object.keys(TABLE))}`);
  const where = `${key} in ${table}`;
  const known = [...new Set(formsOf(TABLE[key].en).flatMap(placeholdersOf))];
  if (isTable(text)) {
    if (!known.includes("{count}")) throw new Error(`${where} counts nothing, so it must be one text in quotes`);
    if (!("other" in text) || Object.keys(text).some((form) => !PLURAL_FORMS.includes(form)))
      throw new Error(`${where} must have the plural form other, and may have zero, one, two, few and many`);
  }
  for (const form of isTable(text) ? Object.values(text) : [text]) {
    if (typeof form !== "string" || form.trim() === "") throw new Error(`${where} must be a text in quotes`);
    const unknown = form.match(/\{[^{}]*\}/g)?.find((placeholder) => !known.includes(placeholder));
    if (unknown) throw new Error(`unknown placeholder ${unknown} for ${where}; it takes ${known.join(", ") || "none"}`);
  }
  return text as MessageText;
}

function formsOf(text: MessageText): string[] {
  return typeof text === "string" ? [text] : Object.values(text);
}

function placeholdersOf(form: string): string[] {
  return form.match(PLACEHOLDER) ?? [];
}
