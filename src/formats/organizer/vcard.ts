// Reads contacts, in vCard 2.1, 3.0 and 4.0. Each card is a section.
import { UnreadableDocumentError } from "../../document/document.ts";
import { BlockListBuilder } from "../block-list.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { type Component, fieldsOf, propertiesOf, readComponents, textIn, unescapedText } from "./content-lines.ts";

/** What a person wrote, in the order in which it is shown. The rest is for programs. */
const SHOWN = [
  ...["nickname", "x-maidenname", "x-phonetic-first-name", "x-phonetic-last-name", "sort-string", "sound"],
  ...["title", "role", "org", "email", "tel", "impp", "x-skype", "x-jabber", "x-icq", "x-aim", "x-socialprofile"],
  ...["adr", "label", "url", "bday", "anniversary", "related", "x-abrelatednames", "x-spouse", "categories", "note"],
];

export function readVcard(file: DocumentFile): ReaderResult {
  const cards = readComponents(file, "vcard").filter(({ name }) => name === "vcard");
  const list = new BlockListBuilder();
  for (const card of cards) {
    const [name = "", ...otherNames] = namesOf(card);
    list.endSection();
    list.add(name, { level: 2 });
    for (const text of new Set([...otherNames, ...SHOWN.flatMap((shown) => textsOf(card, shown))]))
      if (text !== name) list.add(text);
  }
  if (list.blocks.length === 0) throw new UnreadableDocumentError("unreadable", "its cards have no text");
  return { title: cards.length === 1 ? namesOf(cards[0])[0] : undefined, blocks: list.blocks };
}

/** The name to show comes first. The full name follows if it has more to it. */
function namesOf(card: Component): string[] {
  const shown = textIn(card, "fn");
  const [family, given, middle, prefix, suffix] = fieldsOf(propertiesOf(card, "n")[0]?.value ?? "");
  const parts = [prefix, given, middle, family, suffix].filter(Boolean);
  const names = [shown, parts.every((part) => shown.includes(part)) ? "" : parts.join(" ")].filter(Boolean);
  return names.length > 0 ? names : ["org", "email", "tel"].flatMap((name) => textsOf(card, name)).slice(0, 1);
}

function textsOf(card: Component, name: string): string[] {
  return propertiesOf(card, name).flatMap(({ value }) => {
    if (/^(?:data|cid|urn):/i.test(value)) return [];
    if (name === "note") return unescapedText(value);
    const text = fieldsOf(value).filter(Boolean).join(", ");
    if (name === "bday" || name === "anniversary") return text.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
    return text.replace(/^(?:tel|mailto):/i, "");
  });
}
