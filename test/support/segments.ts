import { packBlocks } from "../../src/document/packed-blocks.ts";
import { StoredBlocks } from "../../src/document/stored-document.ts";
import { buildContent } from "../../src/index/build.ts";
import { DocSet } from "../../src/index/doc-set.ts";
import { TITLE } from "../../src/index/field-format.ts";
import { LinkLayerReader, SegmentCoreReader } from "../../src/index/segment.ts";
import { TUNING } from "../../src/search/tuning.ts";

export function openSegment(content, linkLayer = null) {
  return {
    content: new SegmentCoreReader(content.header, (blob) => content.blobs[blob]),
    linkLayer: linkLayer && new LinkLayerReader(linkLayer.header, (blob) => linkLayer.blobs[blob]),
    deleted: new DocSet(content.header.docCount),
  };
}

/** Each document needs only a `key`, and they must come in the order of those. */
export function contentOf(documents) {
  const all = documents.map(({ title = "", passages = [], blocks = [], keywords = [], ...rest }, id) => ({
    ...{ id, language: "en", date: null, template: [], ...rest },
    passages: [{ text: title, field: TITLE }, ...passages],
    blocks: new StoredBlocks(packBlocks(blocks, { title, description: "", language: "en" }).chunks),
    keywords: () => keywords,
    judge: () => ({ quality: rest.quality ?? 1, payload: rest.payload ?? new Uint8Array() }),
  }));
  return buildContent(all, TUNING);
}

/** A key that sorts as its number does. */
export const keyOf = (number) => String(number).padStart(8, "0");
