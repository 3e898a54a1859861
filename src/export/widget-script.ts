import { readFileSync } from "node:fs";
import { packageFile } from "../base/package.ts";
import { DIALOG_MESSAGES } from "../messages/dialog.ts";
import type { OwnerMessages } from "../messages/translator.ts";

export interface WidgetSettings {
  /** A CSS colour. */
  color: string;
  messages: OwnerMessages;
}

const read = (path: string): string => readFileSync(packageFile(path), "utf8");

/** The text of a `widget.js`. `entry` names a file of `src/client/widget/entries/`, without its extension. */
export function widgetScript(entry: string, { color, messages }: WidgetSettings): string {
  const styles = `:host{--brand:${color}}${minified(read("assets/colors.css") + read("assets/widget.css"))}`;
  const settings = JSON.stringify({ styles, messages: dialogMessagesOf(messages) });
  // A static host may name no charset, and a browser then reads the script in the page's, unless it has this mark.
  const byteOrderMark = "\ufeff";
  return `${byteOrderMark}((ITSY_SETTINGS)=>{${read(`dist/widgets/${entry}.js`)}})(${settings});\n`;
}

/** A language that has only texts of the search page is no language of the dialog. */
function dialogMessagesOf(messages: OwnerMessages): OwnerMessages {
  const languages = Object.entries(messages).flatMap(([language, texts]) => {
    const kept = Object.entries(texts).filter(([key]) => key in DIALOG_MESSAGES);
    return kept.length > 0 ? [[language, Object.fromEntries(kept)]] : [];
  });
  return Object.fromEntries(languages);
}

/** It is enough for these two sheets, which have no punctuation inside a string. */
function minified(css: string): string {
  return css
    .replace(/\/\*.*?\*\//gs, "")
    .replace(/\s+/g, " ")
    .replace(/ ?([{};,]) ?|(:) /g, "$1$2");
}
