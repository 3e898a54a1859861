import { DIALOG_MESSAGES, type DialogKey } from "../../messages/dialog.ts";
import { Translator } from "../../messages/translator.ts";
import { OWNER_MESSAGES } from "./settings.ts";

export type DialogTranslator = Translator<DialogKey>;

const LANGUAGE_TAG = /^[a-z]{2,3}(?:-[a-z\d]{1,8})*$/i;

/** The host page's language tag, or "". Some generators write a locale's name, such as pt_BR. */
export function pageLanguage(): string {
  const tag = document.documentElement.lang.trim().replaceAll("_", "-");
  return LANGUAGE_TAG.test(tag) ? tag : "";
}

/** A browser may pass on its system's name for a locale, such as en-US@posix. */
export function browserLanguages(): string[] {
  return navigator.languages.filter((tag) => LANGUAGE_TAG.test(tag));
}

export function translatorForPage(): DialogTranslator {
  return new Translator(DIALOG_MESSAGES, OWNER_MESSAGES, [pageLanguage(), ...navigator.languages]);
}
