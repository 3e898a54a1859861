// What the index holds of a page besides its words: keywords to filter by, and its traits.

import { fold } from "../analysis/fold.ts";
import { isStemmable, stemOf } from "../analysis/stem.ts";
import { type ByteReader, ByteWriter } from "../base/bytes.ts";
import type { Image } from "../document/document.ts";
import { isKeyword, keywordTerm } from "../index/terms/format.ts";
import { legible, pathOf, withoutPort } from "../url/parts.ts";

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
  const name = legible(pathOf(url).slice(pathOf(url).lastIndexOf("/") + 1)).replace(/\.\w+$/, "");
  return [alt, caption, name, nearby];
}

/** The keyword for a word that describes one of a page's images. */
export function imageTerm(token: string, language: string): string {
  const form = fold(token);
  return keywordTerm("image", isStemmable(form) ? stemOf(token, language) : form);
}

/** The values of those `keywords` that have this name. */
export function valuesIn(keywords: readonly string[], name: string): string[] {
  return keywords.filter((term) => isKeyword(term, name)).map((term) => term.slice(keywordTerm(name, "").length));
}

/** The keyword of the pages that are versions or translations of `base`. With "", that of all such pages. */
export function variantTerm(base: string): string {
  return keywordTerm("variant", base.slice(0, MAX_VALUE_LENGTH));
}

/** The keyword of a home page, for a name of its site. */
export function homeTerm(name: string): string {
  return keywordTerm("home", name);
}

/** Keywords whose values are words that a search lists: those of titles, of headings, and long ones that may be compounds. */
export const WORD_LISTS = ["title", "heading", "compound"] as const;
export type WordList = (typeof WORD_LISTS)[number];

/** What the rerank knows of a page, whatever the query. */
export interface PageTraits {
  titleHash: number;
  /** Of the title less its version numbers. */
  subjectHash: number;
  language: string;
  /** The URL that the page says it is a copy of, or "". */
  canonical: string;
  /** The URL that it shares with its versions and translations. */
  base: string;
  hasHreflang: boolean;
  /** Whether it says a little of everything, as release notes and glossaries do. */
  isDigest: boolean;
  /** What its quality was multiplied by for being a list of links. */
  listing: number;
}

export function encodeTraits(traits: PageTraits, url: string): Uint8Array {
  const out = new ByteWriter();
  out.varint(traits.titleHash);
  out.varint(traits.subjectHash);
  out.string(traits.language);
  out.string(traits.canonical, url);
  out.string(traits.base, url);
  out.byte(Number(traits.hasHreflang));
  out.byte(Number(traits.isDigest));
  out.varint(Math.round(traits.listing * 100));
  return out.take();
}

export function decodeTraits(reader: ByteReader, url: string): PageTraits {
  return {
    titleHash: reader.varint(),
    subjectHash: reader.varint(),
    language: reader.string(),
    canonical: reader.string(url),
    base: reader.string(url),
    hasHreflang: reader.varint() === 1,
    isDigest: reader.varint() === 1,
    listing: reader.varint() / 100,
  };
}
