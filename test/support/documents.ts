import { strToU8, zipSync } from "fflate";
import { StoredDocument } from "../../src/document/stored-document.ts";
import { mediaTypeOfName } from "../../src/formats/media-type.ts";
import { parseResponse } from "../../src/formats/parse-response.ts";

export function requestFor(name, body, more = {}) {
  return {
    url: `https://example.com/files/${encodeURIComponent(name)}`,
    headers: { "content-type": mediaTypeOfName(name) },
    body: Buffer.from(body),
    extractOptions: { language: "en", ignoreRobots: false },
    expectListing: false,
    ...more,
  };
}

/** What is stored of a file, or else why nothing is. */
export async function read(name, body, more = {}) {
  const result = await parseResponse(requestFor(name, body, more));
  if (!result.document) return result;
  const stored = new StoredDocument(result.document.bytes);
  const blocks = stored.blocks();
  const texts = blocks.map(({ text }) => text);
  return { ...stored.head, blocks, texts, images: stored.images(), links: result.links.urls, body: result.body };
}

export const failure = (reason, detail) => ({ kind: "failed", reason, detail });

export function zip(parts, options = {}) {
  const toBytes = (content) => (typeof content === "string" ? strToU8(content) : content);
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, content]) => [name, toBytes(content)])), options),
  );
}

/** Each is `[type, target]`, and has the id `rId` and its index. */
export function relationships(...targets) {
  const base = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const items = targets.map(
    ([type, target], i) => `<Relationship Id="rId${i}" Type="${base}/${type}" Target="${target}"/>`,
  );
  return `<Relationships>${items.join("")}</Relationships>`;
}

export const paragraph = (text, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

/** `related` has the XML of further parts by their type. */
export function docx(body, related = {}, parts = {}) {
  const types = Object.keys(related);
  return zip({
    "_rels/.rels": relationships(["officeDocument", "word/main.xml"]),
    "word/main.xml": `<w:document><w:body>${body}</w:body></w:document>`,
    "word/_rels/main.xml.rels": relationships(...types.map((type) => [type, `${type}.xml`])),
    ...Object.fromEntries(types.map((type) => [`word/${type}.xml`, `<w:${type}>${related[type]}</w:${type}>`])),
    ...parts,
  });
}

/** `sheets` has the XML of each sheet's rows by its name. */
export function xlsx(sheets, { strings = "", styles = "" } = {}) {
  const names = Object.keys(sheets);
  return zip({
    "xl/workbook.xml": `<workbook>${names.map((name, i) => `<sheet name="${name}" r:id="rId${i}"/>`).join("")}</workbook>`,
    "xl/_rels/workbook.xml.rels": relationships(
      ...names.map((_, i) => ["worksheet", `/xl/sheet${i}.xml`]),
      ["sharedStrings", "strings.xml"],
      ["styles", "styles.xml"],
    ),
    "xl/strings.xml": `<sst>${strings}</sst>`,
    "xl/styles.xml": `<styleSheet>${styles}</styleSheet>`,
    ...Object.fromEntries(names.map((name, i) => [`xl/sheet${i}.xml`, `<worksheet>${sheets[name]}</worksheet>`])),
  });
}

export function openDocument(kind, body, parts = {}) {
  const content = `<office:document-content><office:${kind}>${body}</office:${kind}></office:document-content>`;
  return zip({ "content.xml": content, ...parts });
}

/** A page that says "tea", as the `zstd` command packs it. */
export const ZSTD_PAGE = Buffer.from(
  "28b52ffd0458f50000983c7469746c653e7465613c2f3c70703e3c627203009a1dd53107f65092a39455c0",
  "hex",
);
