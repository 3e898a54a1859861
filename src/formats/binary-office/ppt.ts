// PowerPoint 97 to 2003.
import { BlockListBuilder } from "../block-list.ts";
import { describedBy } from "../office/properties.ts";
import { addSlide, type SlideText } from "../office/slides.ts";
import type { ReaderResult } from "../readers.ts";
import type { CompoundFile } from "./compound-file.ts";
import { type ArtRecord, childOf, recordsIn } from "./office-art.ts";
import { PersistedObjects } from "./ppt-objects.ts";
import { textsOfPage, textsOfRecords } from "./ppt-text.ts";
import { readSummary } from "./summary.ts";

const RECORD = { slide: 0x3ee, slideSettings: 0x3ef, notes: 0x3f0, listEntry: 0x3f3, list: 0xff0 };
/** The instances of the document's lists. The masters' is not read, as its text is only prompts. */
const LIST = { slides: 0, notes: 2 };
const ENTRY_PAGE_ID = 12;
const SETTINGS_NOTES_ID = 16;

/** A slide or a page of notes, as the document lists it. */
interface ListedPage {
  objectId: number;
  pageId: number;
  /** The text of its placeholders, which PowerPoint keeps here for its outline view. */
  outline: ArtRecord[];
}

export function readPpt(file: CompoundFile): Promise<ReaderResult> {
  const objects = new PersistedObjects(file);
  const notesById = new Map(pagesOf(objects.document, LIST.notes).map((page) => [page.pageId, page]));
  const list = new BlockListBuilder();
  const textsOf = ({ outline }: ListedPage, page: Buffer | undefined): SlideText[] =>
    page ? [...textsOfRecords(outline), ...textsOfPage(page, list)] : [];
  let firstTitle: string | undefined;
  for (const [i, listed] of pagesOf(objects.document, LIST.slides).entries()) {
    const slide = objects.take(listed.objectId, RECORD.slide);
    const notes = notesById.get(childOf(slide, RECORD.slideSettings)?.readUInt32LE(SETTINGS_NOTES_ID) ?? -1);
    const noted = notes ? textsOf(notes, objects.take(notes.objectId, RECORD.notes)) : [];
    const texts = [...textsOf(listed, slide), ...noted.map(({ text }) => ({ text, role: {}, isTitle: false }))];
    const title = addSlide(list, i + 1, texts);
    firstTitle ??= title;
  }
  return describedBy(readSummary(file), list.blocks, firstTitle);
}

function pagesOf(document: Buffer, instance: number): ListedPage[] {
  const list = [...recordsIn(document)].find((record) => record.type === RECORD.list && record.instance === instance);
  const pages: ListedPage[] = [];
  for (const record of recordsIn(list?.data)) {
    const { type, data } = record;
    if (type === RECORD.listEntry)
      pages.push({ objectId: data.readUInt32LE(0), pageId: data.readUInt32LE(ENTRY_PAGE_ID), outline: [] });
    else pages.at(-1)?.outline.push(record);
  }
  return pages;
}
