// Mail is added at a mailbox's end. So a large one is read from its last known message, if the others are where they were.
import { chunksOf, type RandomAccess } from "../../formats/containers/bytes.ts";
import { mboxEntries, probeMessage } from "../../formats/containers/mbox.ts";
import type { MemberOptions } from "../../formats/containers/members.ts";
import { MIB } from "../../formats/limits.ts";
import type { MemberEntry } from "../../storage/members.ts";
import { memberNames } from "../../url/members.ts";
import { parseStamp } from "./member-stamps.ts";

/** Up to this size, comparing every message takes no time to speak of, and misses no edit. */
const MAX_COMPARED_BYTES = 16 * MIB;

/** `old` are the entries of all the messages that it had at `oldSize`. Undefined if it must be read from its start. */
export async function resumeOf(
  mailbox: RandomAccess,
  url: string,
  old: readonly MemberEntry[],
  oldSize: number,
): Promise<MemberOptions["resume"]> {
  if (mailbox.size <= MAX_COMPARED_BYTES || mailbox.size < oldSize) return undefined;
  const messages = old
    .map((entry) => ({ name: memberNames(url, entry.url)[0], offset: parseStamp(entry.stamp)?.offset ?? -1 }))
    .sort((a, b) => a.offset - b.offset);
  const last = messages.at(-1);
  if (!last || messages[0].offset < 0) return undefined;
  const probe = await probeMessage(mailbox, last.offset);
  // A message that has grown, shrunk or gone has moved the last one.
  if (!probe || (await nameAt(mailbox, last.offset)) !== last.name.replace(/ \(\d+\)/, "")) return undefined;
  if (probe.hasFlags) {
    // Thunderbird deletes a message by setting a flag where it lies.
    for (const { offset } of messages) if (!(await probeMessage(mailbox, offset))) return undefined;
  } else if (mailbox.size === oldSize) {
    return undefined;
  }
  return { offset: last.offset, names: messages.slice(0, -1).map(({ name }) => name) };
}

async function nameAt(mailbox: RandomAccess, offset: number): Promise<string | undefined> {
  for await (const { name } of mboxEntries(chunksOf(mailbox, offset, offset + MIB), MIB)) return name;
  return undefined;
}
