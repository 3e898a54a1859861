import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pack } from "tar-stream";

export const container = (name) => readFileSync(new URL(`../fixtures/containers/${name}`, import.meta.url));

export function tar(files) {
  const archive = pack();
  for (const [name, content] of Array.isArray(files) ? files : Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return buffer(archive);
}

/** A message whose subject is `word`. */
export const message = (word, { text = `About the ${word}.`, headers = "" } = {}) =>
  `${headers}From: ann@example.com\nSubject: ${word}\nDate: Mon, 3 Mar 2014 09:00:00 +0000\nMessage-ID: <${word}@example.com>\n\n${text}\n`;

export const mailbox = (...messages) => messages.map((text) => `From - Mon Mar 03 09:00:00 2014\n${text}\n`).join("");
