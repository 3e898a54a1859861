// What the index holds of a page besides its words: keywords to filter by, and what is needed to fold its copies.

import { fold } from "../analysis/fold.ts";
import { isStemmable, stemOf } from "../analysis/stem.ts";
import { type ByteReader, ByteWriter } from "../base/bytes.ts";
import type { Image } from "../document/document.ts";
import { keywordTerm } from "../index/terms/format.ts";
import { pathOf, unescaped, withoutPort } from "../url/parts.ts";

const MAX_VALUE_LENGTH = 256;

/** A host's labels are reversed, so that a domain and its subdomains are neighbours: `com.example.docs.:8080`. */
export function siteTerm(host: string): string {
  const name = withoutPort(host);
  return keywordTerm("site", `${name.split(".").reverse().join(".")}.${host.slice(name.length)}`);
}

export function hostIn(value: string): string {
  const end = value.lastIndexOf(".");
  return value.slice(0, end).split(".").reverse().join(".") + value.slice(end + 1);
}

export function metaTerm(name: string, value: string): string {
  return keywordTerm(
    `meta.${name.toLowerCase()}`,
    value.trim().normalize("NFKC").toLowerCase().slice(0, MAX_VALUE_LENGTH),
  );
}

/** What describes an image, the surest first: its alt text, its caption, its file's name and the text around it. */
export function imageTexts({ url, alt, caption, nearby }: Image): string[] {
  const name = unescaped(pathOf(url).slice(pathOf(url).lastIndexOf("/") + 1)).replace(/\.\w+$/, "");
  return [alt, caption, name, nearby];
}

/** The keyword for a word that describes one of a page's images. */
export function imageTerm(token: string, language: string): string {
  const form = fold(token);
  return keywordTerm("image", isStemmable(form) ? stemOf(token, language) : form);
}

export function isImageTerm(term: string): boolean {
  return term.startsWith(keywordTerm("image", ""));
}

/** The value of the first of `keywords` that has this name. */
export function factIn(keywords: readonly string[], name: string): string | undefined {
  const start = keywordTerm(name, "");
  return keywords.find((term) => term.startsWith(start))?.slice(start.length);
}

export interface DuplicateKeys {
  titleHash: number;
  /** The URL that the page says it is a copy of, or "". */
  canonical: string;
}

export function encodeDuplicateKeys({ titleHash, canonical }: DuplicateKeys, url: string): Uint8Array {
  const out = new ByteWriter();
  out.varint(titleHash);
  out.string(canonical, url);
  return out.take();
}

export function decodeDuplicateKeys(reader: ByteReader, url: string): DuplicateKeys {
  return { titleHash: reader.varint(), canonical: reader.string(url) };
}
