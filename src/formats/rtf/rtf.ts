import { type Block, UnreadableDocumentError } from "../../document/document.ts";
import { BlockListBuilder } from "../block-list.ts";
import { describedBy } from "../office/properties.ts";
import { addStory } from "../office/word-paragraphs.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { RtfParser } from "./parser.ts";
import { scanRtf } from "./tokens.ts";

export function readRtf({ body }: DocumentFile): Promise<ReaderResult> {
  const { blocks, title, properties } = parse(body);
  const [ownTitle, subject, comment, author] = ["title", "subject", "doccomm", "author"].map(
    (name) => properties.get(name)?.text,
  );
  const date = timeOf(properties.get("revtim")?.date) ?? timeOf(properties.get("creatim")?.date);
  return describedBy({ title: ownTitle, description: comment || subject, author, date }, blocks, title);
}

/** The text alone, for RTF that is a part of another file. */
export function blocksOfRtf(body: Buffer): Block[] {
  return parse(body).blocks;
}

function parse(body: Buffer): { blocks: Block[]; title: string | undefined; properties: RtfParser["properties"] } {
  const parser = new RtfParser();
  scanRtf(body, parser);
  const { isCutShort, stories, properties } = parser;
  parser.finish();
  const list = new BlockListBuilder();
  const title = addStory(list, stories[0].paragraphs);
  // Each section repeats its headers and footers.
  const distinct = new Map(stories.slice(1).map(({ paragraphs }) => [JSON.stringify(paragraphs), paragraphs]));
  for (const paragraphs of distinct.values()) addStory(list, paragraphs);
  if (isCutShort && list.blocks.length === 0)
    throw new UnreadableDocumentError("unreadable", "it is damaged: it breaks off before its text");
  return { blocks: list.blocks, title, properties };
}

/** RTF's times have no zone, and are read as UTC so that they are the same on any machine. */
function timeOf([year = 0, month = 1, day = 1, hour = 0, minute = 0]: number[] = []): number | null {
  return year > 1970 && year < 10_000 ? Date.UTC(year, month - 1, day, hour, minute) || null : null;
}
