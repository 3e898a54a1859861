import { buffer } from "node:stream/consumers";
import { entryOf } from "../../base/collections.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { BlockListBuilder } from "../block-list.ts";
import { decode } from "../decode.ts";
import { withContentOnly } from "../html/fragment.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { withProperties } from "./properties.ts";
import { elementsIn, refuseNestedEntities, resolvePart } from "./xml.ts";
import { damaged, ZipArchive } from "./zip.ts";

const PROLOGUE_LENGTH = 8192;

export async function readEpub({ body }: DocumentFile): Promise<ReaderResult> {
  const zip = await ZipArchive.open(body);
  const [root] = await elementsIn(zip, "META-INF/container.xml", "rootfile");
  const manifest = resolvePart("", root?.["full-path"] ?? "");
  const chapters = await chaptersOf(zip, manifest);
  if (chapters.length === 0) throw damaged("it lists no chapter that it has");
  // Books without DRM list obfuscated fonts here, so only an encrypted chapter is an error.
  const encrypted = await elementsIn(zip, "META-INF/encryption.xml", "CipherReference");
  const encryptedParts = new Set(encrypted.map(({ URI = "" }) => resolvePart("", URI)));
  if (chapters.some((chapter) => encryptedParts.has(chapter)))
    throw new UnreadableDocumentError("unreadable", "it is encrypted with DRM");

  const list = new BlockListBuilder();
  for (const chapter of chapters) {
    const markup = decode(await buffer(zip.chunks(chapter)), undefined);
    refuseNestedEntities(markup.slice(0, PROLOGUE_LENGTH));
    const tables = new Map<number, number>();
    for (const { cell, ...block } of withContentOnly(markup, (blocks) => blocks)) {
      // Tables are renumbered across chapters. Anchors are dropped, since a URL fragment cannot address a chapter.
      const inBook = cell && { ...cell, table: entryOf(tables, cell.table, () => list.newTable()) };
      list.push({ ...block, anchor: undefined, cell: inBook });
    }
  }
  if (list.blocks.length === 0) throw new UnreadableDocumentError("unreadable", "it has only pictures, and no text");
  return withProperties(zip, manifest, list.blocks);
}

/** The chapters' parts in spine order, without duplicates. */
async function chaptersOf(zip: ZipArchive, manifest: string): Promise<string[]> {
  const items = new Map((await elementsIn(zip, manifest, "item")).map((item) => [item.id, item]));
  const parts = (await elementsIn(zip, manifest, "itemref")).flatMap(({ idref }) => {
    const { href, "media-type": type = "xml" } = items.get(idref) ?? {};
    return href && /ml/.test(type) ? resolvePart(manifest, href) : [];
  });
  return [...new Set(parts)].filter((part) => zip.has(part));
}
