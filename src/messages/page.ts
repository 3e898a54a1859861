import type { MessageTable } from "./translator.ts";

/** The rows that only the search page uses. */
export const PAGE_MESSAGES = {
  "stored-copy": {
    en: "Stored copy",
    de: "Gespeicherte Kopie",
    fr: "Copie enregistrée",
    es: "Copia guardada",
    pt: "Cópia salva",
    ru: "Сохранённая копия",
    ja: "保存されたコピー",
    zh: "已存副本",
    ar: "نسخة محفوظة",
  },
} satisfies MessageTable;
