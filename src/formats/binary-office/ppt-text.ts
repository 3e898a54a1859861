// The text of a slide's outline, shapes, tables and comments ([MS-PPT] 2.9, "Text Types").
import type { BlockListBuilder } from "../block-list.ts";
import type { SlideText } from "../office/slides.ts";
import {
  type ArtRecord,
  childOf,
  descendantsOf,
  labelsOf,
  propertiesOf,
  recordsIn,
  SHAPE,
  SHAPE_GROUP,
} from "./office-art.ts";

const RECORD = {
  placeholder: 0xbc3,
  textHeader: 0xf9f,
  wideText: 0xfa0,
  narrowText: 0xfa8,
  string: 0xfba,
  extensions: 0x138b,
  comment: 0x2ee0,
  textBox: 0xf00d,
  childAnchor: 0xf00f,
  clientData: 0xf011,
};
/** Each gives the position of an asterisk that stands for the slide's number, a date, the header or the footer. */
const FIELDS = [0xfd8, 0xff7, 0xff8, 0xff9, 0xffa, 0x1015];
const TITLE_TYPES = [0, 6];
/** These take their bullets from the master. */
const BODY_TYPES = [1, 7, 8];
/** The date, the slide's number, the footer and the header, which repeat on every slide. */
const REPEATED_PLACEHOLDERS = [7, 8, 9, 10];
const TABLE_PROPERTY = 0x39f;
const COMMENT_TEXT_INSTANCE = 1;

/** The paragraphs among records in which each text follows a header that gives its type. */
export function textsOfRecords(records: Iterable<ArtRecord>): SlideText[] {
  const texts: { type: number; text: string; fields: Set<number> }[] = [];
  for (const { type, data } of records) {
    const last = texts.at(-1);
    if (type === RECORD.textHeader) texts.push({ type: data[0], text: "", fields: new Set() });
    else if (last && type === RECORD.wideText) last.text = data.toString("utf16le");
    else if (last && type === RECORD.narrowText) last.text = data.toString("latin1");
    else if (last && FIELDS.includes(type) && data.length >= 4) last.fields.add(data.readUInt32LE(0));
  }
  return texts.flatMap(({ type, text, fields }) => {
    const role = BODY_TYPES.includes(type) ? { item: { depth: 1, numbered: false, continued: false } } : {};
    return text
      .replace(/\*/g, (asterisk, at: number) => (fields.has(at) ? "" : asterisk))
      .split("\r")
      .map((paragraph) => ({ text: paragraph, role, isTitle: TITLE_TYPES.includes(type) }));
  });
}

/** The text that a slide or a page of notes holds itself. */
export function textsOfPage(page: Buffer, list: BlockListBuilder): SlideText[] {
  const wanted = (record: ArtRecord): boolean =>
    record.type === SHAPE || record.type === RECORD.extensions || isTable(record);
  return [...descendantsOf(page, wanted)].flatMap(({ type, data }) => {
    if (type === SHAPE) return textsOfShape(data);
    return type === SHAPE_GROUP ? textsOfTable(data, list.newTable()) : commentsIn(data).map(plainText);
  });
}

function plainText(text: string): SlideText {
  return { text, role: {}, isTitle: false };
}

function textsOfShape(shape: Buffer): SlideText[] {
  const placeholder = childOf(childOf(shape, RECORD.clientData), RECORD.placeholder);
  if (placeholder && REPEATED_PLACEHOLDERS.includes(placeholder[4])) return [];
  const labels = [...new Set(labelsOf(shape))].map(plainText);
  return [...textsOfRecords(recordsIn(childOf(shape, RECORD.textBox))), ...labels];
}

/** A group's first shape stands for the group itself. */
function isTable({ type, data }: ArtRecord): boolean {
  return type === SHAPE_GROUP && Boolean(propertiesOf(childOf(data, SHAPE)).get(TABLE_PROPERTY));
}

/** A table is a group of text boxes and lines. Only a box's position tells its row and column. */
function textsOfTable(group: Buffer, table: number): SlideText[] {
  const boxes = [...descendantsOf(group, ({ type }) => type === SHAPE)]
    .filter(({ data }) => childOf(data, RECORD.textBox))
    .map(({ data }) => {
      const anchor = childOf(data, RECORD.childAnchor);
      return { data, left: anchor?.readInt32LE(0) ?? 0, top: anchor?.readInt32LE(4) ?? 0 };
    })
    .sort((a, b) => a.top - b.top || a.left - b.left);
  const [rows, columns] = [ranksOf(boxes.map(({ top }) => top)), ranksOf(boxes.map(({ left }) => left))];
  return boxes.flatMap(({ data, left, top }) => {
    const cell = { table, row: rows.get(top) ?? 0, column: columns.get(left) ?? 0 };
    return textsOfShape(data).map(({ text }) => ({ text, role: { cell }, isTitle: false }));
  });
}

function ranksOf(values: number[]): Map<number, number> {
  return new Map([...new Set(values)].sort((a, b) => a - b).map((value, rank) => [value, rank]));
}

function commentsIn(extensions: Buffer): string[] {
  return [...recordsIn(extensions)]
    .flatMap(({ type, data }) => (type === RECORD.comment ? [...recordsIn(data)] : []))
    .filter(({ type, instance }) => type === RECORD.string && instance === COMMENT_TEXT_INSTANCE)
    .map(({ data }) => data.toString("utf16le"));
}
