import { readFileSync } from "node:fs";

/** A file that test/fixtures/mail/make.py has written. */
export const fixture = (name) => readFileSync(new URL(`../fixtures/mail/${name}`, import.meta.url));

/** The sender, subject and body of the fixtures. */
export const WESTERN = ["Zoë Müller", "Grüße aus Köln", "Die Stachelbeeren sind süß, und das Café öffnet früh."];
export const CYRILLIC = [
  "Иван Петров",
  "Отчёт за март",
  "Крыжовник созрел, и варенье уже готово. Приезжайте в субботу.",
];
export const JAPANESE = ["山田太郎", "会議の予定", "来週の会議は京都で行います。資料を準備してください。"];

/** A message with these attachments, by their names. */
export function withAttachments(files, body = "See the files.") {
  const parts = Object.entries(files).map(([name, content]) => {
    const encoded = Buffer.from(content).toString("base64").replace(/.{76}/g, "$&\r\n");
    return `Content-Disposition: attachment; filename="${name}"\r\nContent-Transfer-Encoding: base64\r\n\r\n${encoded}`;
  });
  const head = "From: Ann Lee <ann@example.com>\r\nSubject: Papers\r\nContent-Type: multipart/mixed; boundary=part\r\n";
  return `${[head, `\r\n${body}`, ...parts].join("\r\n--part\r\n")}\r\n--part--\r\n`;
}
