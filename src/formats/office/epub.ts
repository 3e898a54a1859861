import { buffer } from "node:stream/consumers";
import { entryOf } from "../../base/collections.ts";
import { BlockList } from "../../document/block-list.ts";
import { Unreadable } from "../../document/document.ts";
import { decode } from "../decode.ts";
import { toBlocks } from "../html/sections.ts";
import { scanWhole } from "../html/whole-markup.ts";
import type { DocumentFile, Reading } from "../reading.ts";
import { withProperties } from "./properties.ts";
import { elementsIn, refuseNestedEntities, resolvePart } from "./xml.ts";
import { damaged, Zip } from "./zip.ts";

const PROLOGUE_LENGTH = 8192;

export async function readEpub({ body }: DocumentFile): Promise<Reading> {
  const zip = await Zip.open(body);
  const [root] = await elementsIn(zip, "META-INF/container.xml", "rootfile");
  const manifest = resolvePart("", root?.["full-path"] ?? "");
  const chapters = await chaptersOf(zip, manifest);
  if (chapters.length === 0) throw damaged("it lists no chapter that it has");
  // Books without DRM list their fonts here.
  const locked = await elementsIn(zip, "META-INF/encryption.xml", "CipherReference");
  const lockedParts = new Set(locked.map(({ URI = "" }) => resolvePart("", URI)));
  if (chapters.some((chapter) => lockedParts.has(chapter)))
    throw new Unreadable("unreadable", "it is encrypted with DRM");

  const list = new BlockList();
  for (const chapter of chapters) {
    const markup = decode(await buffer(zip.chunks(chapter)), undefined);
    refuseNestedEntities(markup.slice(0, PROLOGUE_LENGTH));
    const { layout, content } = scanWhole(markup);
    const tables = new Map<number, number>();
    for (const { cell, ...block } of toBlocks(layout, content)) {
      // Each chapter numbers its own tables, and no fragment of the book's URL leads into a chapter.
      const inBook = cell && { ...cell, table: entryOf(tables, cell.table, () => list.newTable()) };
      list.push({ ...block, anchor: undefined, cell: inBook });
    }
  }
  if (list.blocks.length === 0) throw new Unreadable("unreadable", "it has only pictures, and no text");
  return withProperties(zip, manifest, list.blocks);
}

/** In the order of the spine, each once. */
async function chaptersOf(zip: Zip, manifest: string): Promise<string[]> {
  const items = new Map((await elementsIn(zip, manifest, "item")).map((item) => [item.id, item]));
  const parts = (await elementsIn(zip, manifest, "itemref")).flatMap(({ idref }) => {
    const { href, "media-type": type = "xml" } = items.get(idref) ?? {};
    return href && /ml/.test(type) ? resolvePart(manifest, href) : [];
  });
  return [...new Set(parts)].filter((part) => zip.has(part));
}
