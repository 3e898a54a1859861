import type { MessageTable } from "../translator.ts";

/** Stored copies. */
export const STORED_COPY_MESSAGES = {
  "stored-on": {
    en: "The text of {address}, as it was stored on {date}.",
    de: "Der Text von {address}, wie er am {date} gespeichert wurde.",
    fr: "Le texte de {address}, tel qu’enregistré le {date}.",
    es: "El texto de {address}, tal como se guardó el {date}.",
    pt: "O texto de {address}, como foi salvo em {date}.",
    ru: "Текст {address}, сохранённый {date}",
    ja: "{date} に保存された {address} のテキストです。",
    zh: "{address} 的文本，保存于 {date}。",
    ar: "نص {address} كما حُفظ في {date}.",
  },
  "file-as-it-is": {
    en: "The file {address}, as it is now.",
    de: "Die Datei {address} in ihrem jetzigen Stand.",
    fr: "Le fichier {address}, dans son état actuel.",
    es: "El archivo {address}, tal como está ahora.",
    pt: "O arquivo {address}, como está agora.",
    ru: "Файл {address} в нынешнем виде.",
    ja: "ファイル {address} の現在の内容です。",
    zh: "文件 {address} 的当前内容。",
    ar: "الملف {address} كما هو الآن.",
  },
} satisfies MessageTable;
