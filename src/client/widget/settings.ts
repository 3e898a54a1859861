import type { OwnerMessages } from "../../messages/translator.ts";

/** `widgetScript` wraps the joined script in a function that is given these. */
declare const ITSY_SETTINGS: { styles: string; messages: OwnerMessages };

export const { styles: STYLES, messages: OWNER_MESSAGES } = ITSY_SETTINGS;
