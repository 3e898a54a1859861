// A folder of many formats in Western, Cyrillic and Japanese text. Each document in it has a phrase that no other has.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { randomOf } from "./measure.js";

const syllables = (consonants, vowels) => [...consonants].flatMap((c) => [...vowels].map((vowel) => c + vowel));
const SCRIPTS = [
  { syllables: syllables("bdfklmnprstv", "aeiouéü"), space: " ", stop: ".", legacy: "ISO-8859-1" },
  { syllables: syllables("бвгдклмнпрст", "аеиоуя"), space: " ", stop: ".", legacy: "KOI8-R" },
  {
    syllables: [..."山川田中本日月火水木金土春夏秋冬東西南北花鳥風雨雪空海森"],
    space: "",
    stop: "。",
    legacy: "ISO-2022-JP",
  },
];
const VOCABULARY = 20_000;
const ITEMS_PER_CONTAINER = 10;

const spell = (number, { syllables: all }) =>
  all[number % all.length] + (number >= all.length ? spell(Math.floor(number / all.length), { syllables: all }) : "");

/** About 800 words by Zipf's law. The phrase is of two words from outside the vocabulary. */
function documentOf(number) {
  const [script, random] = [SCRIPTS[number % SCRIPTS.length], randomOf(number)];
  const word = () => spell(Math.floor(VOCABULARY ** random()), script);
  const sentence = (length) => Array.from({ length }, word).join(script.space);
  const phrase = [0, 1].map((i) => spell(100 * VOCABULARY + 7919 * (2 * number + i), script)).join(script.space);
  const paragraphs = Array.from({ length: 4 + Math.floor(random() * 32) }, () => sentence(40) + script.stop);
  paragraphs.splice(Math.floor(random() * paragraphs.length), 0, phrase);
  return { number, title: sentence(3), paragraphs, phrase, legacy: script.legacy };
}

const textOf = ({ title, paragraphs }) => `${[title, ...paragraphs].join("\n\n")}\n`;
const htmlOf = ({ title, paragraphs }) =>
  `<!doctype html><meta charset="utf-8"><title>${title}</title><h1>${title}</h1><p>${paragraphs.join("<p>")}`;
const encoded = (text, charset) => execFileSync("iconv", ["-f", "UTF-8", "-t", charset], { input: text });
const base64 = (bytes) => Buffer.from(bytes).toString("base64").replace(/.{76}/g, "$&\n");
const part = (type, bytes, more = "") =>
  `Content-Type: ${type}\n${more}Content-Transfer-Encoding: base64\n\n${base64(bytes)}\n`;
const multipart = (type, ...parts) =>
  `Content-Type: multipart/${type}; boundary="part"\n\n${parts.map((one) => `--part\n${one}`).join("")}--part--\n`;

function messageOf(document, body = undefined) {
  const { number, title, legacy } = document;
  return `From: Sender ${number} <sender${number}@example.com>\nTo: me@example.com\nMessage-ID: <${number}@example.com>
Date: ${new Date(Date.UTC(2010, 0, number)).toUTCString()}\nSubject: =?UTF-8?B?${Buffer.from(title).toString("base64")}?=
MIME-Version: 1.0\n${body ?? part(`text/plain; charset=${legacy}`, encoded(textOf(document), legacy))}`;
}

const NAMESPACES = Object.entries({
  office: "office",
  text: "text",
  table: "table",
  draw: "drawing",
  svg: "svg-compatible",
})
  .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(" ");
const flatOf = (kind, content) => `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${NAMESPACES} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.${kind}">
<office:body><office:${kind}>${content}</office:${kind}></office:body></office:document>`;
const eachParagraph = ({ title, paragraphs }, before = "", after = "") =>
  [title, ...paragraphs].map((text) => `${before}<text:p>${text}</text:p>${after}`).join("");

/** What LibreOffice is given, and how many files of each format it writes from that. */
const CONVERTED = {
  fodt: {
    counts: { doc: 150, docx: 120, rtf: 60, odt: 45, pdf: 240, epub: 15 },
    write: (document) => flatOf("text", eachParagraph(document)),
  },
  fods: {
    counts: { xls: 75, xlsx: 60, ods: 15 },
    write: (document) =>
      flatOf(
        "spreadsheet",
        `<table:table>${eachParagraph(document, '<table:table-row><table:table-cell office:value-type="string">', "</table:table-cell></table:table-row>")}</table:table>`,
      ),
  },
  fodp: {
    counts: { ppt: 30, pptx: 30, odp: 15 },
    write: (document) =>
      flatOf(
        "presentation",
        eachParagraph(
          document,
          '<draw:page><draw:frame svg:width="20cm" svg:height="9cm"><draw:text-box>',
          "</draw:text-box></draw:frame></draw:page>",
        ),
      ),
  },
};

const ATTACHED = 'Content-Disposition: attachment; filename="report.html"\n';
/** By kind: how many, the file's extension, and its content. */
const WRITTEN = {
  "UTF-8 text": [210, "txt", textOf],
  "UTF-16 text": [30, "txt", (document) => encoded(textOf(document), "UTF-16")],
  Markdown: [90, "md", (document) => `# ${textOf(document)}`],
  HTML: [150, "html", htmlOf],
  CSV: [45, "csv", ({ paragraphs }) => `id,note\n${paragraphs.map((text, i) => `${i},${text}\n`).join("")}`],
  code: [
    120,
    "py",
    ({ paragraphs }) => paragraphs.map((text, i) => `def step${i}():\n    return "${text}"\n`).join("\n"),
  ],
  eml: [150, "eml", messageOf],
  attachment: [
    60,
    "eml",
    (document) =>
      messageOf(
        document,
        multipart("mixed", part("text/plain", "Attached."), part("text/html", htmlOf(document), ATTACHED)),
      ),
  ],
  mht: [
    15,
    "mht",
    (document) => messageOf(document, multipart("related", part("text/html; charset=utf-8", htmlOf(document)))),
  ],
  notebook: [
    30,
    "ipynb",
    ({ paragraphs }) =>
      JSON.stringify({
        nbformat: 4,
        nbformat_minor: 4,
        metadata: {},
        cells: paragraphs.map((text) => ({ cell_type: "markdown", metadata: {}, source: [text] })),
      }),
  ],
  vcf: [
    15,
    "vcf",
    ({ title, phrase }) => `BEGIN:VCARD\r\nVERSION:3.0\r\nFN:${title}\r\nNOTE:${phrase}\r\nEND:VCARD\r\n`,
  ],
  ics: [
    15,
    "ics",
    ({ number, title, phrase }) =>
      `BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:bench\nBEGIN:VEVENT\nUID:${number}\nDTSTART:20140303T090000Z\nSUMMARY:${title}\nDESCRIPTION:${phrase}\nEND:VEVENT\nEND:VCALENDAR\n`.replaceAll(
        "\n",
        "\r\n",
      ),
  ],
};
const CONTAINERS = { Maildir: 180, mbox: 6, zip: 21, "tar.gz": 9 };

/** Writes it at `folder`, with `work` for temporary files. Returns each phrase with its kind and the path that has it. */
export function writeMixedFolder(folder, work) {
  const phrases = [];
  const next = (kind, pathOf) => {
    const document = documentOf(phrases.length);
    const path = pathOf(`${2010 + (document.number % 15)}/file${document.number}`);
    phrases.push({ kind, path, phrase: document.phrase });
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    return [document, join(folder, path)];
  };
  const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
  const withScratch = (use) => {
    const scratch = join(work, "scratch");
    mkdirSync(scratch, { recursive: true });
    use(scratch);
    rmSync(scratch, { recursive: true });
  };

  for (const [kind, [count, extension, write]] of Object.entries(WRITTEN))
    for (const [document, path] of times(count, () => next(kind, (stem) => `${stem}.${extension}`)))
      writeFileSync(path, write(document));

  for (const [source, { counts, write }] of Object.entries(CONVERTED))
    for (const [format, count] of Object.entries(counts))
      withScratch((scratch) => {
        const files = times(count, () => next(format, (stem) => `${stem}.${format}`));
        for (const [document] of files) writeFileSync(join(scratch, `${document.number}.${source}`), write(document));
        const profile = `-env:UserInstallation=${pathToFileURL(join(work, "profile"))}`;
        execFileSync("soffice", [profile, "--headless", "--convert-to", format, ...readdirSync(scratch)], {
          cwd: scratch,
          stdio: "ignore",
        });
        for (const [{ number }, path] of files) renameSync(join(scratch, `${number}.${format}`), path);
      });

  for (const [document, path] of times(CONTAINERS.Maildir, (i) =>
    next("Maildir", () => `Maildir/cur/${1e9 + i}.M${i}.host:2,S`),
  ))
    writeFileSync(path, messageOf(document));
  for (const name of ["new", "tmp"]) mkdirSync(join(folder, "Maildir", name));

  for (const kind of ["mbox", "zip", "tar.gz"])
    for (let i = 0; i < CONTAINERS[kind]; i++) {
      const items = times(ITEMS_PER_CONTAINER, () => next(kind, () => `saved/old${i}.${kind}`));
      const [documents, path] = [items.map(([document]) => document), items[0][1]];
      if (kind === "mbox")
        writeFileSync(path, documents.map((one) => `From me Mon Mar  3 09:00:00 2014\n${messageOf(one)}\n`).join(""));
      else
        withScratch((cwd) => {
          for (const one of documents) writeFileSync(join(cwd, `${one.number}.html`), htmlOf(one));
          const [program, flags] = kind === "zip" ? ["zip", "-q"] : ["tar", "-czf"];
          execFileSync(program, [flags, path, ...readdirSync(cwd)], { cwd });
        });
    }
  return phrases;
}
