import { DIALOG_MESSAGES } from "./dialog.ts";
import { PAGE_MESSAGES } from "./page.ts";

/** Every text that a visitor reads. A key is in only one of the two files. */
export const MESSAGES = { ...DIALOG_MESSAGES, ...PAGE_MESSAGES };

export type MessageKey = keyof typeof MESSAGES;
