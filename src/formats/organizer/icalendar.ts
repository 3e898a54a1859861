// Reads a calendar, in iCalendar or the older vCalendar. Each event, task or journal entry is a section.
import { parseDate } from "../../document/dates.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { appendBlocks } from "../append-blocks.ts";
import { BlockListBuilder } from "../block-list.ts";
import { readFragment } from "../html/fragment.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import {
  type Component,
  type Property,
  parameterOf,
  propertiesOf,
  readComponents,
  textIn,
  unescapedText,
} from "./content-lines.ts";

const ENTRIES = new Set(["vevent", "vtodo", "vjournal"]);
const TEXTS = ["location", "description", "comment", "contact", "resources", "categories", "url"];
const DATE_TIME = /^(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d)(?::?\d\d)?(Z)?)?/i;
const SPELLED_DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const DAY_MS = 86_400_000;

interface Moment {
  /** What the clock shows in its zone, as if that were UTC. */
  time: number;
  hasClock: boolean;
  isUtc: boolean;
}

export function readIcalendar(file: DocumentFile): ReaderResult {
  const components = readComponents(file, "vcalendar");
  const entries = components.filter(({ name }) => ENTRIES.has(name));
  const list = new BlockListBuilder();
  for (const entry of entries) addEntry(list, entry);
  if (list.blocks.length === 0) throw new UnreadableDocumentError("unreadable", "it has no events");
  const starts = entries.flatMap((entry) => startOf(entry)?.time ?? []);
  return {
    title: (entries.length === 1 && textIn(entries[0], "summary")) || textIn(components[0], "x-wr-calname"),
    date: starts.length > 0 ? starts.reduce((a, b) => Math.max(a, b)) : null,
    blocks: list.blocks,
  };
}

function addEntry(list: BlockListBuilder, entry: Component): void {
  list.endSection();
  list.add(textIn(entry, "summary"), { level: 2 });
  list.add(periodOf(entry));
  for (const { value } of TEXTS.flatMap((name) => propertiesOf(entry, name))) addText(list, unescapedText(value));
  if (textIn(entry, "description") === "") addText(list, textIn(entry, "x-alt-desc"));
  list.add(
    [...new Set(["organizer", "attendee"].flatMap((name) => propertiesOf(entry, name).map(personOf)))].join(", "),
  );
}

/** Google Calendar and Outlook write descriptions in HTML. */
function addText(list: BlockListBuilder, text: string): void {
  if (/<(?:br ?\/?|\/(?:a|b|p|div|li|span|body))>/i.test(text)) appendBlocks(list, readFragment(text).blocks);
  else for (const paragraph of text.split(/\n\r?\n/)) list.add(paragraph);
}

function personOf(property: Property): string {
  const [name, address] = [parameterOf(property, "cn"), property.value.replace(/^mailto:/i, "")];
  return name === "" || name === address ? address : `${name} <${address}>`;
}

function startOf(entry: Component): Moment | null {
  return momentOf(entry, "dtstart") ?? momentOf(entry, "due");
}

function momentOf(entry: Component, name: string): Moment | null {
  const [property] = propertiesOf(entry, name);
  const [, year, month, day, hour, minute, utc] = DATE_TIME.exec(property?.value.trim() ?? "") ?? [];
  const time = year ? parseDate(`${year}-${month}-${day}T${hour ?? "00"}:${minute ?? "00"}`) : null;
  if (time === null) return null;
  return { time, hasClock: hour !== undefined, isUtc: utc !== undefined };
}

/** Such as "3 March 2014 (2014-03-03) 09:00 – 10:30 UTC", so that either form of the date finds it. */
function periodOf(entry: Component): string {
  const start = startOf(entry);
  if (start === null) return "";
  const end = momentOf(entry, "dtend");
  // An event of whole days ends before its end date.
  const last = end && { ...end, time: end.time - (end.hasClock ? 0 : DAY_MS) };
  const ending =
    last && last.time > start.time ? `– ${dayOf(last) === dayOf(start) ? "" : dayOf(last)} ${clockOf(last)}` : "";
  // The name of another zone would make every event a hit for its city.
  return `${dayOf(start)} ${clockOf(start)} ${ending} ${start.isUtc ? "UTC" : ""}`;
}

function dayOf({ time }: Moment): string {
  return `${SPELLED_DAY.format(time)} (${new Date(time).toISOString().slice(0, 10)})`;
}

function clockOf({ time, hasClock }: Moment): string {
  return hasClock ? new Date(time).toISOString().slice(11, 16) : "";
}
