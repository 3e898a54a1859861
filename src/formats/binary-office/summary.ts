// The properties of a compound file ([MS-OLEPS], "SummaryInformation").
import { decodeCodePage, WESTERN } from "../office/code-pages.ts";
import type { DocumentProperties } from "../office/properties.ts";
import { unlessDamaged } from "./bounds.ts";
import type { CompoundFile } from "./compound-file.ts";

const FIRST_SET_OFFSET = 44;
const ID = { codePage: 1, title: 2, subject: 3, author: 4, comments: 6, created: 12, saved: 13 };
const TYPE = { text: 0x1e, unicodeText: 0x1f, time: 0x40 };
/** A time counts tenths of a microsecond from here. */
const EPOCH = Date.UTC(1601, 0, 1);
const YEARS = { from: Date.UTC(1980, 0, 2), to: Date.UTC(10_000, 0, 1) };

export interface Summary extends DocumentProperties {
  codePage?: number;
}

export function readSummary(file: CompoundFile): Summary {
  return unlessDamaged(() => summaryOf(file.stream("\x05SummaryInformation"))) ?? {};
}

function summaryOf(stream: Buffer): Summary {
  const set = stream.subarray(stream.readUInt32LE(FIRST_SET_OFFSET));
  // Each value starts with four bytes for its type.
  const values = new Map<number, Buffer>();
  for (let i = 1; i <= set.readUInt32LE(4); i++)
    values.set(set.readUInt32LE(i * 8), set.subarray(set.readUInt32LE(i * 8 + 4)));
  const codePage = values.get(ID.codePage)?.readUInt16LE(4);
  const text = (id: number): string | undefined => {
    const value = values.get(id);
    if (value?.[0] !== TYPE.text && value?.[0] !== TYPE.unicodeText) return undefined;
    const length = value.readUInt32LE(4);
    const padded =
      value[0] === TYPE.text
        ? decodeCodePage(value.subarray(8, 8 + length), codePage ?? WESTERN)
        : value.toString("utf16le", 8, 8 + 2 * length);
    return padded.split("\0", 1)[0];
  };
  const time = (id: number): number | undefined => {
    const value = values.get(id);
    const ms = value?.[0] === TYPE.time ? EPOCH + Number(value.readBigUInt64LE(4) / 10_000n) : 0;
    return ms > YEARS.from && ms < YEARS.to ? ms : undefined;
  };
  return {
    codePage,
    title: text(ID.title),
    description: text(ID.comments) || text(ID.subject),
    author: text(ID.author),
    date: time(ID.saved) ?? time(ID.created),
  };
}
